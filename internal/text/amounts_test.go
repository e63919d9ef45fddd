package text

import "testing"

func TestCores(t *testing.T) {
	for millicores, want := range map[float64]string{0: "0", 250: "250m", -250: "-250m", 1000: "1", 12500: "12.5", 1234: "1.23"} {
		if got := Cores(millicores); got != want {
			t.Errorf("Cores(%v) = %q, want %q", millicores, got, want)
		}
	}
}

func TestBytes(t *testing.T) {
	for bytes, want := range map[float64]string{0: "0", 1023: "1023", 512 << 20: "512Mi", -3 << 29: "-1.5Gi", 1 << 60: "1024Pi"} {
		if got := Bytes(bytes); got != want {
			t.Errorf("Bytes(%v) = %q, want %q", bytes, got, want)
		}
	}
}
