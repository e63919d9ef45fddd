package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// commandLines returns a suggested command, escaped and indented, in lines of at most a width. Each but the
// last ends in a backslash, so that a shell takes them for one command when they are pasted together.
func commandLines(command string, indent, width int) []string {
	const continuation, hangingIndent = ` \`, 2
	var lines []string
	line := spaces(indent)
	for i, argument := range argumentsOf(text.Line(command)) {
		fits := ansi.StringWidth(line+" "+argument+continuation) <= width
		switch {
		case i == 0:
			line += argument
		case fits:
			line += " " + argument
		default:
			lines = append(lines, line+continuation)
			line = spaces(indent+hangingIndent) + argument
		}
		for ansi.StringWidth(line+continuation) > width {
			var full string
			full, line = breakInsideWord(line, width-len(continuation))
			lines = append(lines, full)
		}
	}
	lines = append(lines, line)
	for i := range lines {
		lines[i] = palette.Cyan.Render(lines[i])
	}
	return lines
}

// shellScanner follows the quoting of a line that text.Command has made.
type shellScanner struct {
	isQuoted, isEscaped bool
}

func (s *shellScanner) read(char rune) {
	switch {
	case s.isEscaped:
		s.isEscaped = false
	case char == '\'':
		s.isQuoted = !s.isQuoted
	case char == '\\':
		s.isEscaped = !s.isQuoted
	}
}

// argumentsOf splits a command at the spaces outside quotes. A flag stays with the word after it, unless that is a flag too.
func argumentsOf(command string) []string {
	var scanner shellScanner
	var arguments []string
	start := 0
	for i, char := range command {
		scanner.read(char)
		if char != ' ' || scanner.isQuoted {
			continue
		}
		precedesValue := isBareFlag(command[start:i]) && !strings.HasPrefix(command[i+1:], "-")
		if !precedesValue {
			arguments = append(arguments, command[start:i])
			start = i + 1
		}
	}
	return append(arguments, command[start:])
}

func isBareFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && !strings.Contains(argument, " ")
}

// breakInsideWord splits a line that starts outside quotes, after about a width. The first part ends
// in a backslash, and the rest must not be indented. Quotes are closed before the break and opened after it.
func breakInsideWord(line string, width int) (full, rest string) {
	// The rest may gain a quote, so any less would make no progress.
	const narrowest = 4
	head := ansi.Truncate(line, max(width, narrowest), "")
	var scanner shellScanner
	for _, char := range head {
		scanner.read(char)
	}
	rest = line[len(head):]
	switch {
	case scanner.isEscaped:
		return head, `\` + rest
	case scanner.isQuoted:
		return head + `'\`, "'" + rest
	}
	return head + `\`, rest
}

// linesWithCommands is linesOf for a block that has some commands, each on a line of its own. Those stay safe to paste.
func linesWithCommands(block string, commands []string, width int) []string {
	var lines []string
	for line := range strings.Lines(block) {
		plain := ansi.Strip(strings.TrimSuffix(line, "\n"))
		words := strings.TrimLeft(plain, " ")
		isCommand := words != "" && slices.Contains(commands, words)
		if isCommand && ansi.StringWidth(plain) > width {
			lines = append(lines, commandLines(words, len(plain)-len(words), width)...)
		} else {
			lines = append(lines, linesOf(line, width)...)
		}
	}
	return lines
}
