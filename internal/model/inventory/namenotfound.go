package inventory

import "errors"

// ErrNameNotFound is wrapped by the errors of Unmatched for names that match nothing.
var ErrNameNotFound = errors.New("not found")
