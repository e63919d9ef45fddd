package dump

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// scalar returns either a string's text or a JSON literal.
func (c *converter) scalar(n *yaml.Node) (text string, isString bool, err error) {
	if n.Style&yaml.TaggedStyle != 0 {
		switch n.Tag {
		case "!!binary":
			decoded, err := base64.StdEncoding.DecodeString(n.Value)
			if err != nil {
				return "", false, c.fail(n, errors.New("!!binary value is not base64"))
			}
			return string(decoded), true, nil
		case "!!int", "!!float", "!!bool", "!!null":
		default:
			return n.Value, true, nil
		}
	} else if n.Style != 0 {
		return n.Value, true, nil
	}
	if c.typedByHand && startsWithCurlyQuote(n.Value) {
		return "", false, c.fail(n, errCurlyQuotes)
	}
	// kubectl reads YAML 1.1, whose booleans the parser's own resolution lacks.
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return "null", false, nil
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return "true", false, nil
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return "false", false, nil
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return "", false, c.fail(n, fmt.Errorf("%s is not a number that Kubernetes accepts; quote it if it is text", n.Value))
	}
	if literal, ok := number(n.Value); ok {
		return literal, false, nil
	}
	return n.Value, true, nil
}

func number(text string) (literal string, ok bool) {
	if strings.IndexByte("+-.0123456789", text[0]) < 0 {
		return "", false
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
	}
	if i, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.FormatInt(i, 10), true
	}
	if u, err := strconv.ParseUint(text, 0, 64); err == nil {
		return strconv.FormatUint(u, 10), true
	}
	// Go would also take hexadecimal floats and "+Infinity".
	if strings.Trim(text, "+-.0123456789eE_") != "" {
		return "", false
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return "", false
	}
	return jsontext.Float(f).String(), true
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Bad UTF-8 is replaced, as kubectl does.
	return out
}
