package agent

import (
	"encoding/json"
	"testing"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFormsValuesGetTheTypesOfItsSchema(t *testing.T) {
	var schema copilot.ElicitationSchema
	require.NoError(t, json.Unmarshal([]byte(`{"required":["size"],"properties":{
		"size":{"type":"integer","title":"Size"}, "note":{"type":"string"}, "loud":{"type":"boolean","default":true},
		"bird":{"type":"string","oneOf":[{"const":"e","title":"Egret"}]}, "days":{"type":"array","items":{"enum":["mon","tue"]}}}}`), &schema))
	fields := fieldsOf(&schema)
	assert.Equal(t, "size", fields[0].Name)

	content, err := FormValues(fields, map[string][]string{"size": {"3"}, "note": {""}, "bird": {"e"}, "days": {"mon", "tue"}, "extra": {"x"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"size": 3.0, "loud": false, "bird": "e", "days": []string{"mon", "tue"}}, content)

	for words, values := range map[string]map[string][]string{
		"Size is required":    {},
		"which is no integer": {"size": {"2.5"}},
		"one of its choices":  {"size": {"1"}, "days": {"sun"}},
	} {
		_, err := FormValues(fields, values)
		assert.ErrorContains(t, err, words)
	}
}
