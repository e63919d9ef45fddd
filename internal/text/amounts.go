package text

import (
	"math"
	"strconv"
)

// Cores returns millicores as kubectl takes them, such as "250m" or "12.5".
func Cores(milli float64) string {
	if milli != 0 && math.Abs(milli) < 1000 {
		return rounded(milli) + "m"
	}
	return rounded(milli / 1000)
}

// Bytes returns an amount such as "512Mi" or "1.5Gi".
func Bytes(n float64) string {
	unit := ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if math.Abs(n) < 1024 {
			break
		}
		n /= 1024
		unit = larger
	}
	return rounded(n) + unit
}

// rounded writes a number with at most two decimals, and no trailing zeros.
func rounded(n float64) string {
	return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
}
