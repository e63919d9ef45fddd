package placement

import "math/bits"

// nodeSet has a bit for each position in the scheduler's nodes.
type nodeSet struct{ words []uint64 }

const wordSize = 64

func (s *nodeSet) add(n *node) {
	word := n.position / wordSize
	s.words = grownTo(s.words, word)
	s.words[word] |= 1 << (n.position % wordSize)
}

func (s *nodeSet) remove(n *node) {
	if word := n.position / wordSize; word < len(s.words) {
		s.words[word] &^= 1 << (n.position % wordSize)
	}
}

// nextAbsent returns the first position, from one on, that is not in the set.
func (s *nodeSet) nextAbsent(position int) int {
	for position/wordSize < len(s.words) {
		offset := position % wordSize
		if absent := ^s.words[position/wordSize] >> offset; absent != 0 {
			return position + bits.TrailingZeros64(absent)
		}
		position += wordSize - offset
	}
	return position
}
