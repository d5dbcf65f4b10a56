package format

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// ordinaryMessage is room for the text of most mail. A buffer of a constant size leaves no garbage.
const ordinaryMessage = 4 << 10

// digest hashes fields to 128 bits. Stores keep these, so what goes into one
// must not change between releases.
func digest(fields ...string) string {
	size := 0
	for _, f := range fields {
		size += 8 + len(f)
	}
	buf := slices.Grow(make([]byte, 0, ordinaryMessage), size)
	for _, f := range fields {
		buf = append(binary.BigEndian.AppendUint64(buf, uint64(len(f))), f...)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:16])
}

func withoutSpace[T string | []byte](s T) string {
	out, n := slices.Grow(make([]byte, 0, ordinaryMessage), len(s))[:len(s)], 0
	for i := range len(s) {
		c := s[i]
		if out[n] = c; c > ' ' {
			n++
		}
	}
	return string(out[:n])
}
