package past

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	header = `{"time":"2030-01-01T00:00:00.000Z","type":"Recording","version":1}` + "\n"
	scaled = `{"time":"2030-01-01T00:00:01.000Z","type":"Scaled","target":{"kind":"Deployment","name":"web"},` +
		`"from":1,"to":2,"writer":{"basis":"Unknown"}}` + "\n"
)

func TestTimeShortOfPodsIsOnlyThatWhichWasSeen(t *testing.T) {
	const web = `"target":{"kind":"Deployment","name":"web"}`
	line := func(minute int, fields string) string {
		return fmt.Sprintf(`{"time":"2030-01-01T00:%02d:00.000Z",%s,%s}`+"\n", minute, web, fields)
	}
	short := line(1, `"type":"State","report":{"replicas":{"spec":3,"ready":1}}`)
	for name, end := range map[string]string{
		"only its ServiceScale is left": line(2, `"type":"State","report":{"absent":true}`),
		"a deletion with no time":       line(50, `"type":"Deleted","since":"2030-01-01T00:02:00.000Z","writer":{"basis":"Unknown"}`),
	} {
		past, err := OfRecording(t.Context(), strings.NewReader(header+scaled+short+end+line(59, `"type":"End"`)), Query{})
		if err != nil {
			t.Fatal(err)
		}
		if s := past.Summaries()[0]; *s.ShortSeconds != 60 || s.ReadinessSince.Format(time.TimeOnly) != "00:01:00" {
			t.Errorf("%s: short for %vs since %s", name, *s.ShortSeconds, s.ReadinessSince)
		}
	}
}
