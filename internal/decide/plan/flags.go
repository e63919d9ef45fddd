package plan

// FlagThatPermits returns the flag that permits a write which was withheld for a reason, or "" if no flag does.
func FlagThatPermits(reason string) string {
	return map[string]string{
		ReasonDowntime:  flagAllowDowntime,
		ReasonOverwrite: flagOverwrite,
		ReasonDataLoss:  flagAllowDataLoss,
		ReasonReset:     flagAllowReset,
	}[reason]
}
