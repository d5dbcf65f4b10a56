package vector

import (
	"encoding/binary"
	"math"
	"slices"
)

const widthBytes = 2

// Pack keeps the direction of each row in a byte a number. The rows must be of one width.
func Pack(rows [][]float32) []byte {
	if len(rows) == 0 {
		return nil
	}
	width := len(rows[0])
	packed := binary.LittleEndian.AppendUint16(make([]byte, 0, widthBytes+width*len(rows)), uint16(width))
	for _, row := range rows {
		largest := float32(math.SmallestNonzeroFloat32)
		for _, x := range row {
			largest = max(largest, x, -x)
		}
		for _, x := range row {
			packed = append(packed, byte(int8(math.Round(float64(x/largest)*math.MaxInt8))))
		}
	}
	return packed
}

// Unpack returns packed rows as unit vectors, or nil if the bytes are not from Pack.
func Unpack(packed []byte) [][]float32 {
	if len(packed) <= widthBytes {
		return nil
	}
	width, numbers := int(binary.LittleEndian.Uint16(packed)), packed[widthBytes:]
	if width == 0 || len(numbers)%width != 0 {
		return nil
	}
	all := make([]float32, len(numbers))
	for i, b := range numbers {
		all[i] = float32(int8(b))
	}
	rows := slices.Collect(slices.Chunk(all, width))
	for _, row := range rows {
		toUnitLength(row)
	}
	return rows
}
