package placeholder

import (
	"encoding/json"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Pick returns the value at a JSON Pointer in a step's result, or nil when there is none.
func Pick(result json.RawMessage, pointer string) json.RawMessage {
	for token := range jsontext.Pointer(pointer).Tokens() {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		index, err := strconv.Atoi(token)
		switch {
		case json.Unmarshal(result, &object) == nil:
			result = object[token]
		case err == nil && strconv.Itoa(index) == token && json.Unmarshal(result, &list) == nil && 0 <= index && index < len(list):
			result = list[index]
		default:
			return nil
		}
	}
	return result
}
