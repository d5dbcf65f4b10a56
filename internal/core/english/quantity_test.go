package english

import (
	"strconv"
	"strings"
	"testing"
)

func TestQuantities(t *testing.T) {
	for s, want := range map[string]string{
		"90k, $1.2M and 1.2 million":          "90000 1200000$ 1200000",
		"90,000 or else EUR 90.000":           "90000 90000€",
		"1.234,50 € net":                      "1234.5€",
		"90 000 users":                        "90000",
		"2,9 %; 2.9 percent; 2.9 per cent":    "2.9% 2.9% 2.9%",
		"99.950% up":                          "99.95%",
		".5%":                                 "0.5%",
		"12345678":                            "12345678",
		"1 249,00 € or else 12 345 678 kr":    "1249€ 12345678kr",
		"sizes 12 345 and 7":                  "12 345 7",
		"1.149 EUR; € 2.499; 3.999,- ":        "1149€ 2499€ 3.999",
		"€1.149 and then 4,90":                "1149€ 4.9",
		"$3.459; £1.459; 1.085 USD":           "3.459$ 1.459£ 1.085$",
		"now ,79 € or else $.50":              "0.79€ 0.5$",
		"Rs. 2,45,000; Rs.1,20,45,000":        "245000₹ 12045000₹",
		"$24⁹⁵; 9⁹⁹ EUR; $25¹; 3¹²%":          "24.95$ 9.99€ 25$ 3%",
		"Balance ($340.00)":                   "-340$",
		"Net\t(1,200)\t$(75)\t340.00-":        "-1200 -75$ -340",
		"it is ($340), down (2.5%)":           "-340$ 2.5%",
		"The fee ($30.00) is due: (1) now":    "30$ 1",
		"25 basis points":                     "0.25%",
		"nine months":                         "9month",
		"two hundred and fifty thousand":      "250000",
		"half a million dollars":              "500000$",
		"-3%, −$5 and minus 2":                "-3% -5$ -2",
		"3-5%":                                "3% 5%",
		"$90-100k":                            "90000$ 100000$",
		"from 14 to 8 months":                 "14month 8month",
		"300ms, 1.2s, 5MB":                    "300ms 1.2s 5MB",
		"on 3 March 2026 at 10:30 or 3pm":     "",
		"2026-03-15, 15/03/2026, in 2025":     "",
		"v2.1, 1.2.3, version 4.2":            "",
		"invoice 2041, #77, INV-2041":         "",
		"+1 (415) 555-0134":                   "",
		"the 1st one is in the 1990s archive": "",
	} {
		var got []string
		for _, q := range Quantities(s) {
			got = append(got, strconv.FormatFloat(q.Value, 'f', -1, 64)+q.Unit)
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("Quantities(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestDates(t *testing.T) {
	for s, want := range map[string]string{
		"15 March 2026, March 15th, 2026":    "2026-03-15 2026-03-15",
		"2026-03-15 or 15.3.2026":            "2026-03-15 2026-03-15",
		"the 3rd of May":                     "-05-03",
		"in June, by Q3 2027":                "-06- 2027 Q3",
		"we may march; ask Jan; 03/04/2026.": "",
	} {
		if got := strings.Join(Dates(s), " "); got != want {
			t.Errorf("Dates(%q) = %q, want %q", s, got, want)
		}
	}
}
