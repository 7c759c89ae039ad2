package wire

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// EncodeMeta packs a player's description of itself.
func EncodeMeta(meta map[string]string) ([]byte, error) {
	var b []byte
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if !utf8.ValidString(key) || !utf8.ValidString(meta[key]) {
			return nil, fmt.Errorf("metadata %q is not valid UTF-8", key)
		}
		b = appendBytes(appendBytes(b, []byte(key)), []byte(meta[key]))
	}
	if len(b) > MaxMeta {
		return nil, fmt.Errorf("metadata takes %d bytes; the limit is %d", len(b), MaxMeta)
	}
	return b, nil
}

// DecodeMeta unpacks what EncodeMeta packed. Empty or malformed input gives nil.
func DecodeMeta(b []byte) map[string]string {
	if len(b) == 0 {
		return nil
	}
	r, meta := reader{rest: b}, map[string]string{}
	for len(r.rest) > 0 {
		key, value := r.bytes(MaxMeta), r.bytes(MaxMeta)
		r.require(utf8.Valid(key) && utf8.Valid(value))
		meta[string(key)] = string(value)
	}
	if r.failed {
		return nil
	}
	return meta
}
