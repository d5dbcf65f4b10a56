package secret

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// random is joined to each prefix at run time, so that no scanner takes this file for a leak.
const random = "q7Lm2Xv9Rt4Kp8Zc3Nw6Hb5Jd1Fs0Ya"

func TestSecretsAreMaskedAndTheWordsAroundThemKept(t *testing.T) {
	for _, text := range []string{
		"my key is «sk-ant-api03-" + random + "-AA», use it",
		"(«ghp_" + random + "abcde»)",
		"id «AKIA" + "IOSFODNN7EXAMPLE» and aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/" + random + "»",
		"token «xoxb-" + "1234567890-" + random + "».",
		"«eyJ" + random + ".eyJ" + random + "." + random + "» expired",
		"«SG." + random + "." + random + "»",
		"Authorization: Bearer «" + random + "»\nAccept: */*",
		"Password: «hunter2!»\nUser: ana",
		"the wifi password is «Tr0ub4dor&3».",
		"Your temporary password is\n«Tr0ub4dor3y»\n",
		"Your password is:\r\n\r\n    «Tr0ub4dor3y»\r\n\r\nThanks",
		"> > Password:\n> >\n> > «Tr0ub4dor3y»\n> > Thanks",
		"> and your new password\n> is «Tr0ub4dor3y», which lasts a day",
		"Your password is\n«Tr0ub4dor3y». Change it soon.",
		"Password:\n«swordfish»\nUser: ana",
		"Your password is\u00a0\n\n«correct-horse-battery»\n",
		"Passcode:\n«482913»",
		"Password:\n\"«Correct horse»\"",
		"*Password:* *«Tr0ub4dor3y»*",
		"User ana\n\nTemporary password «Tr0ub4dor3y»\n\nExpires today",
		"| Password | «p@ssWord» |",
		"Password\n\n«Tr0ub4dor3y»",
		"Your password for the staff portal is\n«xKqPzmWv»",
		"The password for «ghp_" + random + "» is «Tr0ub4dor3y»",
		"Your password has been reset to «Tr0ub4dor3y».",
		"Ihr Kennwort lautet:\n«Tr0ub4dor3y»",
		"Votre mot de passe est :\n«Tr0ub4dor3y»",
		"Contraseña:\n«Tr0ub4dor3y»",
		"Your API key is\n\n«" + random + "»",
		"DB_PASSWORD=«swordfish»",
		`{"password": "«correct horse»", "user": "ana"}`,
		"postgres://ana:«p@ss»@db.example/app",
		"https://app.example/reset?token=«" + random + "»&user=1",
		"post to https://hooks.slack.com/services/«T000/B000/" + random + "» daily",
		"key:\n«-----BEGIN RSA " + "PRIVATE KEY-----\n" + random + "\n-----END RSA PRIVATE KEY-----»\nThanks",
		"> «-----BEGIN OPENSSH " + "PRIVATE KEY-----\n> " + random + "\n> " + random + "»\nwhich was cut off",
	} {
		var want strings.Builder
		for i, part := range strings.FieldsFunc(" "+text+" ", func(r rune) bool { return r == '«' || r == '»' }) {
			want.WriteString([]string{part, Masked}[i%2])
		}
		if got := Mask(strings.NewReplacer("«", "", "»", "").Replace(" " + text + " ")); got != want.String() {
			t.Errorf("got  %q\nwant %q", got, want.String())
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"Your password is expired. Password: Please choose another.",
		"Your password is\nexpired.", "Your password is\nincorrect\n", "The password is\ncase-sensitive and\nsecret.",
		"A password is\n12-character or longer.", "Password:\n\nThanks!\nAna", "Password:\nIMPORTANT: never share it",
		"Password:\nUserID2: ana", "Password:\n\n2026-12-01", "Password:\nana2@example.org", "Password:\n________",
		"Reset your password:\nhttps://example.org/reset2", "$ sudo make\nPassword:\n(lldb) attach 89955", "Password:\nmac2:~ ana$ ls",
		"DB_PASSWORD=\nDB_PORT=5432", "Password:\n请在登录后立即修改", "Change your password\n\nPayPal", "Password: ********\nServer2 is down",
		"The key is\n\nunderstanding-customers", "We have sent you a new password\nQ4-2026",
		"The key: keep the fee under 2.5%.",
		"See sk-learn-tutorial-for-beginners-part-2 and commit 9f8b0eb406eb50c64cf9f9028a5a9e2bf0d45eb3.",
		"password=$DB_PASSWORD, token: <your token here>",
		"SSLCertificateKeyFile key=/etc/ssl/private/server20201231.key",
		"-----BEGIN CERTIFICATE-----\n" + random + "\n-----END CERTIFICATE-----",
		"https://example.org:8443/a?b=1 mailto:ana@example.org, Basic understanding, SG. ASIA",
	} {
		if got := Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEveryPartOfAnItemIsMasked(t *testing.T) {
	key := "ghp_" + random
	masked := MaskItem(item.Item{
		Title: key, Text: key, Link: "https://a.example/?token=" + random, Attachments: []item.Attachment{{Name: "a", Text: key}},
		Meta: json.RawMessage(`{"n":12345678901234567890,"api_key":"` + random + `","deep":["` + key + `"]}`),
	})
	if all, _ := json.Marshal(masked); strings.Contains(string(all), random) || !strings.Contains(string(all), "12345678901234567890") {
		t.Errorf("got %s", all)
	}
}

func TestMaskingTwiceChangesNothingMore(t *testing.T) {
	pieces := []string{"password", "token", ": ", "=", " is ", `"`, "'", "\n", " ", "://", "a:b@", "sk-", random, "-----BEGIN ", "PRIVATE KEY", "é", "."}
	for seed := range 2000 {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Example(seed), "")
		if once := Mask(text); strings.Count(Mask(once), random) != strings.Count(once, random) {
			t.Fatalf("%q became %q, then %q", text, once, Mask(once))
		}
	}
}

func BenchmarkMask(b *testing.B) {
	message := strings.Repeat("The fee is 2.9% from February: see https://example.org/prices for the details. ", 26)
	for b.Loop() {
		Mask(message)
	}
}
