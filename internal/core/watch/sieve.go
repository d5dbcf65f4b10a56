package watch

import "math/bits"

// A sieve has an index's postings side by side, in buckets by their terms' keys.
// Every term of every item goes through it, so it is small enough to stay in a processor's cache.
type sieve struct {
	starts   []int32 // of each bucket, and then the end of the last
	postings []keyedPosting
}

type keyedPosting struct {
	key termKey
	posting
}

// newSieve takes the postings of each key.
func newSieve(keys []termKey, postings [][]posting) (s sieve) {
	buckets := make([][]keyedPosting, 1<<bits.Len(uint(len(keys))))
	for id, key := range keys {
		b := key & termKey(len(buckets)-1)
		for _, p := range postings[id] {
			buckets[b] = append(buckets[b], keyedPosting{key, p})
		}
	}
	s.starts = make([]int32, 1, len(buckets)+1)
	for _, bucket := range buckets {
		s.postings = append(s.postings, bucket...)
		s.starts = append(s.starts, int32(len(s.postings)))
	}
	return s
}

// bucket returns the postings of a key, among those of a few others.
func (s *sieve) bucket(key termKey) []keyedPosting {
	b := key & termKey(len(s.starts)-2)
	return s.postings[s.starts[b]:s.starts[b+1]]
}
