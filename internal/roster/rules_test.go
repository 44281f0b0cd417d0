package roster

import (
	"fmt"
	"testing"
)

func TestSchemaHasTheLimitsOfEachRule(t *testing.T) {
	properties := schema(t).Properties["rules"].Properties
	for rule := range new(Rules).All() {
		property := properties[rule.Key]
		if property == nil {
			t.Fatalf("roster/%s lacks the rule %s", schemaFile, rule.Key)
		}
		least := ""
		if property.Minimum != nil {
			least = fmt.Sprint(*property.Minimum)
		}
		equal(t, "minimum of "+rule.Key, least, rule.field.Tag.Get("min"))
		equal(t, "values of "+rule.Key, fmt.Sprint(property.Enum), fmt.Sprint(rule.values()))
	}
}

func TestResumeKeepsTheRulesThatShapeARun(t *testing.T) {
	const shaping = `"max_subtasks": 2, "max_audit_cycles": 5, "max_rework_cycles": 0, "commit": true,
		"independence": "member"`
	rules := func(keys string) Rules { return mustLoad(t, `{"rules": {`+keys+`}}`).Rules }
	recorded := rules(shaping + `, "max_calls": 1, "memory": true`)
	current := rules(`"max_calls": 9, "confine": "off"`)
	equal(t, "rules", current.Resumed(recorded), rules(shaping+`, "max_calls": 9, "confine": "off"`))
}
