package screen

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func TestACommandIsFoldedBetweenItsArguments(t *testing.T) {
	const command = "kubectl servicescale unset deployment/catalog --intent undo --overwrite -n shop --context prod-east"
	want := `  kubectl servicescale unset deployment/catalog \
    --intent undo --overwrite -n shop \
    --context prod-east`
	got := ansi.Strip(strings.Join(commandLines(command, 2, 57), "\n"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAShellReadsAFoldedCommandAsItWas(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell")
	}
	argument := rapid.StringOfN(rapid.RuneFrom([]rune(`ab- '\$世`)), 0, 70, -1)
	rapid.Check(t, func(t *rapid.T) {
		arguments := rapid.SliceOfN(argument, 1, 6).Draw(t, "arguments")
		width := rapid.IntRange(smallestWidth, 80).Draw(t, "width")
		lines := commandLines(text.Command(append([]string{"printf", "%s|"}, arguments...)...), boxSideWidth, width)
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("too wide: %s", line)
			}
		}
		script := ansi.Strip(strings.Join(lines, "\n"))
		got, err := exec.Command(shell, "-c", script).Output()
		if want := strings.Join(arguments, "|") + "|"; err != nil || string(got) != want {
			t.Fatalf("got %q and %v, want %q, from\n%s", got, err, want, script)
		}
	})
}
