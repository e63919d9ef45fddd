package screen

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

var update = flag.Bool("update", false, "Write the golden screens again.")

// user sits at a model that shows a recording, as a replay or as if it were live.
type user struct {
	*model
	player   *Player
	requests []request
}

func recording(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("../../history/testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func load(t testing.TB, recording string) *Player {
	t.Helper()
	player, err := NewPlayer(t.Context(), strings.NewReader(recording))
	if err != nil {
		t.Fatal(err)
	}
	return player
}

// The sizes of screen that the tests use.
var (
	ordinaryScreen = size{width: 80, height: 24}
	largeScreen    = size{width: 200, height: 50}
	smallestScreen = size{width: smallestWidth, height: smallestHeight}
)

// replayUser sits at the replay of a recording.
func replayUser(player *Player, screen size) *user {
	u := &user{player: player}
	u.model = newModel(backend{zone: time.UTC, steer: func(move func(*Player)) { move(player) }})
	u.resize(screen)
	return u
}

// liveUser sees a recording as if it were live, and can act.
func liveUser(player *Player, screen size) *user {
	u := &user{player: player}
	u.model = newModel(backend{zone: time.UTC, act: u.pretendToHeal})
	u.resize(screen)
	return u
}

// pretendToHeal notes a request, and answers it with a plan or, once that is agreed to, with success.
func (u *user) pretendToHeal(r request) result {
	u.requests = append(u.requests, r)
	if r.agreed != "" {
		return result{repair: &heal.Repair{Drift: "Stuck", Outcome: heal.Healed}}
	}
	planned := heal.Repair{Drift: "Stuck", Outcome: heal.Planned, Message: "the rollout is blocked", Releases: "a restart"}
	return result{plan: "plan", repair: &planned}
}

func (u *user) resize(screen size) {
	u.Update(tea.WindowSizeMsg{Width: screen.width, Height: screen.height})
}

// at shows the recording as it was some seconds after its start.
func (u *user) at(seconds int) *user {
	u.player.Seek(u.player.Start.Add(time.Duration(seconds) * time.Second))
	u.refresh()
	return u
}

func (u *user) refresh() {
	frame := u.player.Frame()
	if u.steer == nil {
		frame.Replay = nil
	}
	u.Update(frame)
}

// Keys that are not characters, as a test types them.
const enter, esc, down = "\r", "\x1b", "↓"

func keyFor(char rune) tea.KeyPressMsg {
	codes := map[rune]rune{'\r': tea.KeyEnter, '\x1b': tea.KeyEscape, '\t': tea.KeyTab, '↓': tea.KeyDown, '↑': tea.KeyUp, '→': tea.KeyRight}
	if code, isSpecial := codes[char]; isSpecial {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: char, Text: string(char)}
}

// press types each character, and runs any command that it gives.
func (u *user) press(keys string) *user {
	for _, char := range keys {
		if _, cmd := u.Update(keyFor(char)); cmd != nil {
			u.Update(cmd())
		}
		u.refresh()
	}
	return u
}

// screen returns what the user sees, without colour.
func (u *user) screen() string {
	var out strings.Builder
	for _, line := range u.lines() {
		out.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
	}
	return out.String()
}

func TestGoldenScreens(t *testing.T) {
	for name, tc := range map[string]struct {
		user    func(*Player, size) *user
		screen  size
		seconds int
		keys    string
	}{
		"fleet-80x24":    {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "j"},
		"fleet-200x50":   {user: liveUser, screen: largeScreen, seconds: 34, keys: "j"},
		"fleet-40x10":    {user: liveUser, screen: smallestScreen, seconds: 34},
		"fleet-lost":     {user: liveUser, screen: ordinaryScreen, seconds: 39},
		"fleet-filtered": {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "p/hpa"},
		"fight-80x24":    {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "j" + enter},
		"fight-200x50":   {user: liveUser, screen: largeScreen, seconds: 34, keys: "j" + enter},
		"failover-80x24": {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "/pay" + enter + enter},
		"stuck-80x24":    {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: enter},
		"replay-gap":     {user: replayUser, screen: ordinaryScreen, seconds: 60, keys: "j" + enter},
		"replay-help":    {user: replayUser, screen: ordinaryScreen, seconds: 0, keys: "?"},
		"intents":        {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "i"},
		"heal":           {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "H"},
		"set":            {user: liveUser, screen: ordinaryScreen, seconds: 34, keys: "/pay" + enter + "sx" + enter},
	} {
		t.Run(name, func(t *testing.T) {
			u := tc.user(load(t, recording(t)), tc.screen)
			got := u.at(tc.seconds).press(tc.keys).screen()
			path := filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("if this is meant, run: go test ./internal/ui/screen -update\n%s", diff)
			}
		})
	}
}

// sgr matches the escape sequences that set colours and attributes.
var sgr = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// whyUnsafe is empty if the screen fits, and has no escape but its own colours.
func (u *user) whyUnsafe() string {
	lines := u.lines()
	if len(lines) != u.height {
		return "the wrong number of lines"
	}
	for _, line := range lines {
		bare := sgr.ReplaceAllString(line, "")
		hasOtherEscape := text.Line(bare) != bare
		hidesText := strings.Contains(line, "\x1b[8m")
		if ansi.StringWidth(line) > u.width || hasOtherEscape || hidesText {
			return line
		}
	}
	return ""
}

// hostile puts escapes and wide characters in every string of a recording that is not a keyword.
func hostile(recording string) string {
	fields := regexp.MustCompile(`"(name|context|namespace|manager|message|fix|reason|code|summary|why|detail|drift|state|revision|resource)":"`)
	return fields.ReplaceAllString(recording, `$0\u001b[8m\u001b]0;x\u0007\u009b\n\u202e世界`)
}

func TestAnyKeysAtAnySizeDrawSafely(t *testing.T) {
	players := []*Player{load(t, recording(t)), load(t, hostile(recording(t)))}
	rapid.Check(t, func(t *rapid.T) {
		player := players[rapid.IntRange(0, 1).Draw(t, "hostile")]
		newUser := replayUser
		if rapid.Bool().Draw(t, "live") {
			newUser = liveUser
		}
		u := newUser(player, ordinaryScreen).at(rapid.IntRange(0, 50).Draw(t, "at"))
		for range 6 {
			// rapid favours numbers near 0, so a size is drawn as its distance from a usual one.
			u.resize(size{
				width:  130 - rapid.IntRange(-90, 130).Draw(t, "width"),
				height: 24 - rapid.IntRange(-30, 24).Draw(t, "height"),
			})
			u.press(rapid.StringOfN(rapid.RuneFrom([]rune("\r\x1b\t↓↑→jkgGhlzZ/npiUHsuy?3 .,[]0$+-")), 0, 5, -1).Draw(t, "keys"))
			if why := u.whyUnsafe(); why != "" {
				t.Fatalf("%q in\n%s", why, u.screen())
			}
		}
	})
}

func TestHostileTextIsEscapedInEveryView(t *testing.T) {
	for _, keys := range []string{"", "j" + enter, enter + "G", "n", "H", "i", "iu", "/pay" + enter + enter, "/pay" + enter + "s", "/pay" + enter + "u"} {
		for _, seconds := range []int{34, 39, 50} {
			u := liveUser(load(t, hostile(recording(t))), largeScreen).at(seconds).press(keys)
			if why := u.whyUnsafe(); why != "" || !strings.Contains(u.screen(), `\u001b[8m`) {
				t.Errorf("keys %q: %q in\n%s", keys, why, u.screen())
			}
		}
	}
}

func FuzzReplayIsDrawnSafely(f *testing.F) {
	lines := strings.SplitAfter(recording(f), "\n")
	f.Add(strings.Join(slices.Concat(lines[:3], lines[len(lines)-10:]), ""))
	f.Add(strings.ReplaceAll(strings.Join(lines[:5], ""), `"spec":2`, `"spec":-2147483648`))
	f.Fuzz(func(t *testing.T, recording string) {
		player, err := NewPlayer(t.Context(), strings.NewReader(recording))
		if err != nil {
			return
		}
		u := replayUser(player, size{width: 120, height: 40}).at(0)
		for _, key := range ".$\rZG" {
			if why := u.press(string(key)).whyUnsafe(); why != "" {
				t.Fatalf("%q in\n%s", why, u.screen())
			}
		}
	})
}

func TestTheSelectionStaysOnItsWorkload(t *testing.T) {
	u := liveUser(load(t, recording(t)), ordinaryScreen).at(0).press("G" + "k")
	before := u.fleet.cursor
	// By the end a row above it has gone.
	u.at(60)
	if u.fleet.selected().Name != "reports" || u.fleet.cursor == before {
		t.Errorf("the cursor went from %d to %d, on %s", before, u.fleet.cursor, u.fleet.selected().Name)
	}
}

func TestNothingIsWrittenWithoutAYesToAPlanOnScreen(t *testing.T) {
	u := liveUser(load(t, recording(t)), ordinaryScreen).at(0)
	_, late := u.Update(keyFor('H'))
	u.press("y" + esc + "j")
	u.Update(keyFor('H'))
	// The first dialog's dry run, of another workload, arrives only now.
	u.Update(late())
	u.press("y" + esc + "H" + enter + "Y ")
	u.resize(size{width: 20, height: 5})
	u.press("y")
	if i := slices.IndexFunc(u.requests, func(r request) bool { return r.agreed != "" }); i >= 0 {
		t.Fatalf("wrote %v", u.requests[i])
	}
	u.resize(ordinaryScreen)
	u.press("yy")
	if got := u.requests[2:]; len(got) != 1 || got[0].agreed != "plan" || got[0].on.Name != "search" {
		t.Errorf("want one write to search, got %+v", got)
	}
}

func TestUnsetOffersIntentsOnlyOfAnAdoptedWorkload(t *testing.T) {
	for name, want := range map[string]verb{"payments": verbUnset, "search": verbExplainUnadopted} {
		u := liveUser(load(t, recording(t)), ordinaryScreen).at(0).press("/" + name + enter + "u" + enter)
		if len(u.requests) != 1 || u.requests[0].verb != want || u.requests[0].agreed != "" {
			t.Errorf("%s: got %#v, want one dry run of verb %d", name, u.requests, want)
		}
	}
}

func TestTheFormAsksForWhatWasTyped(t *testing.T) {
	for keys, want := range map[string]string{
		"010":                          "oncall at least 10 0 0s ",
		"↑→→" + down + "3":             "oncall 3 1000 0s ",
		"↑→→→\t150%\t5\t2h\tquiet now": "oncall 150% 5 2h0m0s quiet now",
		"1.5":                          "give a whole number",
		"50%":                          "give a whole number",
		"-1":                           "error: ",
		"↑→→\t3\t5":                    "a pin has its own priority",
		"3\t\t2":                       "as in 30m or 2h",
	} {
		u := liveUser(load(t, recording(t)), ordinaryScreen).at(0).press("/pay" + enter + "s" + keys + enter)
		got := u.screen()
		if len(u.requests) > 0 {
			r := u.requests[0]
			got = fmt.Sprintf("%s %s %d %s %s", r.name, intent.Describe(r.intent), r.intent.Priority, r.lifetime, r.intent.Reason)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", keys, got, want)
		}
	}
}

// BenchmarkKeyPress times a key and the view after it, with 4,000 workloads.
func BenchmarkKeyPress(b *testing.B) {
	for name, opening := range map[string]string{"fleet": "", "workload": "j" + enter, "dialog": "?"} {
		b.Run(name, func(b *testing.B) {
			u := liveUser(load(b, recording(b)), largeScreen).at(34).press(opening)
			frame := *u.frame
			frame.Rows = slices.Clone(frame.Rows)
			for i := 0; len(frame.Rows) < 4000; i++ {
				row := *frame.Rows[i]
				row.Name = fmt.Sprint("service-", i)
				frame.Rows = append(frame.Rows, &row)
			}
			u.Update(&frame)
			for i := 0; b.Loop(); i++ {
				u.Update(keyFor(rune("jk"[i%2])))
				u.View()
			}
		})
	}
}

func TestGoingBackKeepsWhatWasTyped(t *testing.T) {
	for name, tc := range map[string]struct {
		result result
		want   string
	}{
		"from a refusal": {result{change: &apply.Change{Result: apply.Result{Outcome: apply.Skipped}}}, "For 8h"},
		"from an error":  {failure(errors.New("timed out")), "For 8h"},
		"from a dry run": {result{plan: "plan"}, "For 8h"},
		"after a write":  {result{change: &apply.Change{Result: apply.Result{Outcome: apply.Scaled}}}, "enter open"},
	} {
		t.Run(name, func(t *testing.T) {
			u := handover().user(ordinaryScreen)
			u.act = func(request) result { return tc.result }
			wantShown(t, u.press("s12\t\t8h\t"+enter+esc), tc.want)
		})
	}
}
