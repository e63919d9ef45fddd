package screen

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const ellipsis = "…"

// nameSet shortens names that are shown together, such as contexts, so that none can be taken for another.
type nameSet struct {
	given sets.Set[string]
	// escaped is sorted.
	escaped []string
	// widest is the width of the widest name.
	widest int
	// namesWith counts, for each word, the names that have it.
	namesWith map[string]int
	// shortened remembers the results of shorten, each of which takes a look at every name.
	shortened map[nameAtWidth]string
}

type nameAtWidth struct {
	name  string
	width int
}

func newNameSet(names sets.Set[string]) *nameSet {
	s := &nameSet{given: names, namesWith: map[string]int{}, shortened: map[nameAtWidth]string{}}
	for name := range names {
		escaped := text.Line(name)
		s.escaped = append(s.escaped, escaped)
		s.widest = max(s.widest, ansi.StringWidth(escaped))
		for word := range sets.New(strings.FieldsFunc(escaped, isSeparator)...) {
			s.namesWith[word]++
		}
	}
	slices.Sort(s.escaped)
	return s
}

// replacedBy returns a set of other names. That is s itself, with what it remembers, if the names are the same. s may be nil.
func (s *nameSet) replacedBy(names sets.Set[string]) *nameSet {
	if s != nil && s.given.Equal(names) {
		return s
	}
	return newNameSet(names)
}

func (s *nameSet) hasSeveral() bool { return len(s.escaped) > 1 }

// shorten returns a name, escaped, in at most a width. An ellipsis stands for each part that is left out, and
// what remains matches no other name. If that cannot be done, the name is cut and numbered, as in "prod…#12".
func (s *nameSet) shorten(name string, width int) string {
	escaped := text.Line(name)
	if ansi.StringWidth(escaped) <= width {
		return escaped
	}
	key := nameAtWidth{name: escaped, width: width}
	if _, isKnown := s.shortened[key]; !isKnown {
		s.shortened[key] = s.abbreviate(escaped, width)
	}
	return s.shortened[key]
}

func (s *nameSet) abbreviate(name string, width int) string {
	// No object has a longer name, and the work grows with the square of the length.
	const longestName = 300
	if len(name) > longestName {
		return s.numbered(name, width)
	}
	chars := []rune(name)
	omissions := s.omissions(chars)
	isDistinct := func(short string) bool { return !s.matchesAnother(short, name) }
	// Most names are distinct however they are shortened, so the first try checks only its result.
	short := omitUntilItFits(chars, omissions, width, func(string) bool { return true })
	if !isDistinct(short) {
		short = omitUntilItFits(chars, omissions, width, isDistinct)
	}
	if ansi.StringWidth(short) > width {
		return s.numbered(name, width)
	}
	return short
}

// numbered returns the start of a name, and its place in the set.
func (s *nameSet) numbered(name string, width int) string {
	index, _ := slices.BinarySearch(s.escaped, name)
	number := ellipsis + "#" + strconv.Itoa(index+1)
	return ansi.Truncate(name, max(width-ansi.StringWidth(number), 0), "") + number
}

// matchesAnother reports whether the short form of a name could also stand for another name of the set.
func (s *nameSet) matchesAnother(short, name string) bool {
	parts := strings.Split(short, ellipsis)
	return slices.ContainsFunc(s.escaped, func(other string) bool { return other != name && consistsOf(other, parts) })
}

// consistsOf reports whether a name is some parts in order, with anything or nothing between them.
func consistsOf(name string, parts []string) bool {
	rest, isFound := strings.CutPrefix(name, parts[0])
	last := len(parts) - 1
	if last == 0 {
		return isFound && rest == ""
	}
	for i := 1; i < last && isFound; i++ {
		_, rest, isFound = strings.Cut(rest, parts[i])
	}
	return isFound && strings.HasSuffix(rest, parts[last])
}

// span is the characters of a name from start up to end.
type span struct{ start, end int }

// word is a run of letters and digits in a name.
type word struct {
	span
	// commonness is the number of names that have the word.
	commonness    int
	isBoilerplate bool
}

// boilerplate matches the words that EKS and GKE put in every context, and account numbers.
var boilerplate = regexp.MustCompile(`^(arn|aws|eks|gke|cluster|\d{6,})$`)

func isSeparator(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }

func (s *nameSet) wordsOf(name []rune) []word {
	var words []word
	for start := 0; start < len(name); start++ {
		end := start
		for end < len(name) && !isSeparator(name[end]) {
			end++
		}
		if letters := string(name[start:end]); letters != "" {
			words = append(words, word{
				span:          span{start: start, end: end},
				commonness:    s.namesWith[letters],
				isBoilerplate: boilerplate.MatchString(letters),
			})
		}
		start = end
	}
	return words
}

// discountBoilerplate makes boilerplate the commonest of a name's words, unless nothing else sets the name apart.
func (s *nameSet) discountBoilerplate(words []word) {
	all := len(s.escaped)
	setsApart := func(w word) bool { return !w.isBoilerplate && w.commonness < all }
	if s.hasSeveral() && !slices.ContainsFunc(words, setsApart) {
		return
	}
	for i := range words {
		if words[i].isBoilerplate {
			words[i].commonness = all + 1
		}
	}
}

// omissions returns what may be left out of a name, the least telling first: whole words, and then their ends.
func (s *nameSet) omissions(name []rune) []span {
	words := s.wordsOf(name)
	s.discountBoilerplate(words)
	return append(dispensableWords(words), lettersFromTheEnds(words)...)
}

// dispensableWords returns the words but for the first and the last of the rarest. The
// commonest come first, and among equals those that are farthest from the last of the rarest.
func dispensableWords(words []word) []span {
	if len(words) == 0 {
		return nil
	}
	first, last := words[0], words[0]
	for _, w := range words {
		if w.commonness < first.commonness {
			first = w
		}
		if w.commonness <= last.commonness {
			last = w
		}
	}
	distance := func(w word) int { return max(w.start-last.end, last.start-w.end) }
	others := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w == first || w == last })
	slices.SortStableFunc(others, func(a, b word) int { return cmp.Or(b.commonness-a.commonness, distance(b)-distance(a)) })
	spans := make([]span, len(others))
	for i, w := range others {
		spans[i] = w.span
	}
	return spans
}

// lettersFromTheEnds returns each letter of some words, in the order that keeps trimming the longest word.
func lettersFromTheEnds(words []word) []span {
	longest := 0
	for _, w := range words {
		longest = max(longest, w.end-w.start)
	}
	var letters []span
	for offset := longest - 1; offset >= 0; offset-- {
		for _, w := range words {
			if letter := w.start + offset; letter < w.end {
				letters = append(letters, span{start: letter, end: letter + 1})
			}
		}
	}
	return letters
}

// omitUntilItFits makes omissions in turn until a name fits a width, or none is left. It skips each one whose result is not acceptable.
func omitUntilItFits(name []rune, omissions []span, width int, isAcceptable func(string) bool) string {
	isOmitted := make([]bool, len(name))
	short := string(name)
	for _, omission := range omissions {
		if ansi.StringWidth(short) <= width {
			break
		}
		tried := withOmission(isOmitted, name, omission)
		if shorter := withEllipses(name, tried); shorter == short || isAcceptable(shorter) {
			isOmitted = tried
			short = shorter
		}
	}
	return short
}

// withOmission returns a copy of isOmitted that also marks a span of a name, and the separators beside it.
func withOmission(isOmitted []bool, name []rune, omission span) []bool {
	for omission.start > 0 && isSeparator(name[omission.start-1]) {
		omission.start--
	}
	for omission.end < len(name) && isSeparator(name[omission.end]) {
		omission.end++
	}
	marked := slices.Clone(isOmitted)
	for i := omission.start; i < omission.end; i++ {
		marked[i] = true
	}
	return marked
}

// withEllipses returns a name with an ellipsis in place of each run of omitted characters.
func withEllipses(name []rune, isOmitted []bool) string {
	var short strings.Builder
	for i, char := range name {
		switch {
		case !isOmitted[i]:
			short.WriteRune(char)
		case i == 0 || !isOmitted[i-1]:
			short.WriteString(ellipsis)
		}
	}
	return short.String()
}
