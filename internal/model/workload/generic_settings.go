package workload

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// countKey matches the names of the fields that tell of a size.
var countKey = text.AnyOf(
	"replica", "instances", "^(cluster)?size$", "^(node)?count$", "^(members|nodes|servers|shards)$",
	"^(min|max)(imum)?($|pods|scale|size|count|member|runners|available|unavailable|surge)",
	"^(desired|actual|target)(scale|size)",
	"^(parallelism|completions|backofflimit|partition)$",
)

// countValue matches what is kept of such a field: a number, a percentage or a boolean.
var countValue = regexp.MustCompile(`^(-?[\d.]+%?|true|false)$`)

// wordKey matches the names of the fields that tell of a schedule, a pause or a mode.
var wordKey = text.AnyOf(
	"schedule($|[^d])", "^cron", "^(week)?days$", "timezone",
	"^(start|end|stop)(time|at)?$", "^(sleep|wake)", "^(up|down)time", "^lastscale",
	"pause", "suspend", "hibernat", "managementstate", "^(stopped|shutdown|standby|unmanaged|dryrun)$",
	"^(operation|mode|action|updatemode|queue|queuename|controlledresources|concurrencypolicy)$",
)

// itemName matches the name or the index of a list's item in a path.
var itemName = regexp.MustCompile(`\[[^\]]*\]`)

// noteSetting keeps a short value of a field whose name tells of a size, a schedule or a pause.
func (g *Generic) noteSetting(path, key, value string) {
	// The name of an item in a list, such as a container, says nothing of its fields.
	fieldNames := itemName.ReplaceAllString(path, "")
	// A password may be a number, but is never called replicas.
	mayBePassword := passwordName.MatchString(fieldNames) && !slices.Contains(sizeKeys, key)
	isCount := countKey.MatchString(key) && countValue.MatchString(value) && !mayBePassword
	isWord := wordKey.MatchString(key) || path == StorageSizePath || strings.HasSuffix(strings.ToLower(path), "strategy.type")
	isSafeWord := isWord && !MayHoldSecret(fieldNames, value)
	isSafe := isCount || isSafeWord || key == "containerName"
	hasRoom := isTopLevel(path) || len(g.Settings) < maxSettings
	fits := value != "" && len(value) <= maxSettingValue && hasRoom
	if isSafe && fits {
		g.Settings = append(g.Settings, Setting{Path: path, Value: value})
	}
}

// noteStorageSize keeps the size of the volumes, unless it is a bare number that could be taken for a count.
func (g *Generic) noteStorageSize(spec map[string]any) {
	storage, _ := spec["storage"].(map[string]any)
	size := stringAt(storage, "size")
	if _, isCount := ParseCount(size); !isCount {
		g.noteSetting(StorageSizePath, "size", size)
	}
}

func (g *Generic) noteNumber(path string, value float64) {
	isCount := value >= 0 && value <= math.MaxInt32 && value == math.Trunc(value)
	hasRoom := isTopLevel(path) || len(g.Numbers) < maxNumbers
	if isCount && hasRoom && !strings.Contains(path, "[") {
		g.Numbers[path] = int32(value)
	}
}

// isTopLevel reports whether a path is that of a field directly in the spec or the status.
func isTopLevel(path string) bool {
	return strings.Count(path, ".") == 1 && !strings.Contains(path, "[")
}

var (
	// secretName matches the names of fields and annotations that may hold a credential.
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|auth|user(name)?$|key$|dsn|conn|ur[il]$|webhook|env$`)
	// passwordName matches those of them that may hold one which is a number.
	passwordName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|key$|\bpin\b`)
	// secretValue matches a value that may have one within it.
	secretValue = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|key|://`)
)

// MayHoldSecret reports whether the name or the value of a field or an annotation suggests a credential.
func MayHoldSecret(name, value string) bool {
	return secretName.MatchString(name) || secretValue.MatchString(value)
}
