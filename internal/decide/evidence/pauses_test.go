package evidence

import (
	"testing"
)

func TestPauses(t *testing.T) {
	for _, test := range []struct {
		key, value string
		want       bool
	}{
		{"paused", "true", true},
		{"paused", "false", false},
		{"pauseImage", "pause-3.9", false},
		{"suspendPolicy", "Never", false},
		{"resource-stopped", "2026-01-01T00:00:00Z", true},
		{"db.example.test/hibernation", "on", true},
		{"db.example.test/hibernation", "off", false},
		{"db.example.test/managed", "false", true},
		{"db.example.test/managed", "true", false},
		{"managementState", "Unmanaged", true},
		{"managementState", "Managed", false},
		{"shutdownTimeout", "30", false},
		{"replicas", "true", false},
	} {
		if got := isPause(test.key, test.value); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
