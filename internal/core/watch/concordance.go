package watch

import "encoding/binary"

// Pages is how many pages a Concordance has.
const Pages = 256

// A Concordance sorts the layouts of a run of items into pages by term, so that
// a query reads only the pages of its own terms. A page of a later run can be
// appended to the same page of an earlier one.
type Concordance struct {
	pages  [Pages][]byte
	latest [Pages]int64 // the last item on each page
}

// Add adds an item, whose id is above those so far.
func (c *Concordance) Add(id int64, layout Layout) {
	for len(layout) > 0 {
		page := layout[0]
		rest := layout[1+tagBytes+useSize(layout[1+tagBytes:]):]
		step := (id - c.latest[page]) << 1
		if len(c.pages[page]) == 0 {
			step |= 1 // the id itself, whatever this comes to stand after
		}
		c.pages[page] = append(binary.AppendUvarint(c.pages[page], uint64(step)), layout[1:len(layout)-len(rest)]...)
		c.latest[page], layout = id, rest
	}
}

// Pages returns the pages, some of which may be empty.
func (c *Concordance) Pages() [][]byte { return c.pages[:] }

// tagBytes is the size of the tag that tells a page's terms apart.
const tagBytes = 2

// useSize returns the size of the part of a layout that follows a tag, or zero if data is cut short.
func useSize(data []byte) int {
	head, n := binary.Uvarint(data)
	if n <= 0 || head>>usageBits > uint64(len(data)-n) {
		return 0
	}
	return n + int(head>>usageBits)
}

// sift appends a page's postings of one term, without their tags, each with its step from the last.
func sift(kept, page []byte, tag uint16) (_ []byte, ok bool) {
	var item, last int64
	for {
		if page, item = passOthers(page, item, tag); len(page) == 0 {
			return kept, true
		}
		step, n := binary.Uvarint(page)
		if n <= 0 || len(page) < n+tagBytes {
			return kept, false
		}
		use := page[n+tagBytes:]
		size := useSize(use)
		if size == 0 {
			return kept, false
		}
		if step&1 != 0 {
			item = 0
		}
		if item += int64(step >> 1); binary.LittleEndian.Uint16(page[n:]) == tag {
			kept, last = append(binary.AppendUvarint(kept, uint64(item-last)), use[:size]...), item
		}
		page = use[size:]
	}
}

// passOthers runs through the postings of other terms while their varints are
// single bytes, as nearly all are. A search spends most of its time here.
func passOthers(page []byte, item int64, tag uint16) ([]byte, int64) {
	at := 0
	for at+4 <= len(page) {
		p := page[at : at+4]
		end := at + 4 + int(p[3]>>usageBits)
		if (p[0]|p[3])&0x80|p[0]&1 != 0 || binary.LittleEndian.Uint16(p[1:]) == tag || end > len(page) {
			break
		}
		at, item = end, item+int64(p[0]>>1)
	}
	return page[at:], item
}
