package dump

const (
	// MaxObjectSize bounds one object's text, in bytes; a list may be any size.
	// etcd stores 1.5 MiB, which indentation can multiply several times.
	MaxObjectSize = 8 << 20
	// MaxDepth bounds the nesting of maps and arrays. It is the figure that the
	// JSON and YAML parsers, and so the API server, enforce.
	MaxDepth = 10000
	// MaxListDepth bounds lists within lists.
	MaxListDepth = 16
	// MaxAliasExpansion bounds the bytes that aliases add to one YAML document,
	// or to one item of a large list.
	MaxAliasExpansion = 4 << 20
	// MaxYAMLPunctuation bounds the characters that can start a value in one
	// YAML object, and with them the parser's memory. A ConfigMap of nothing
	// else would just reach it.
	MaxYAMLPunctuation = 1 << 20
	// MaxWholeDocument is the size past which a list is read item by item, so
	// that its items can no longer share YAML anchors.
	MaxWholeDocument = 512 << 10
	// MaxBacklog bounds the compressed items that wait for their list's kind.
	MaxBacklog = 128 << 20
)
