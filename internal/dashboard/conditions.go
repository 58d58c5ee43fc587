package dashboard

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"sluice/models"
)

// The ops that only the form has.
const (
	opAbsent models.Op = "absent"
	opAnyOf  models.Op = "anyOf"
)

// maxNesting is a some inside an anyOf, or the reverse, with the tests under it.
const maxNesting = 3

var opOptions = []option{
	{string(models.OpEq), "is"},
	{string(models.OpNe), "is not"},
	{string(models.OpIn), "is one of"},
	{string(models.OpGlob), "matches pattern"},
	{string(models.OpRegex), "matches regex"},
	{string(models.OpGt), "is over"},
	{string(models.OpGte), "is at least"},
	{string(models.OpLt), "is under"},
	{string(models.OpLte), "is at most"},
	{string(models.OpExists), "is present"},
	{string(opAbsent), "is absent"},
	{string(models.OpSome), "has an element where"},
	{string(opAnyOf), "any of these"},
}

// conditionRow is a condition as it is typed.
type conditionRow struct {
	pointer, value string
	op             models.Op
	under          []conditionRow
}

// listUnder names the list that a row with this op holds, as a condition's JSON does.
func listUnder(op models.Op) string {
	return map[models.Op]string{models.OpSome: "where", opAnyOf: "anyOf"}[op]
}

func takesValue(op models.Op) bool {
	return listUnder(op) == "" && op != models.OpExists && op != opAbsent
}

func rowsOf(conditions []models.Condition) []conditionRow {
	rows := make([]conditionRow, len(conditions))
	for i, c := range conditions {
		row := conditionRow{op: c.Op, pointer: pointer.format(encode(c.Pointer)), under: rowsOf(slices.Concat(c.AnyOf, c.Where))}
		switch {
		case c.AnyOf != nil:
			row.op = opAnyOf
		case c.Op == models.OpExists && c.Value.Text == "false":
			row.op = opAbsent
		case c.Op == models.OpIn:
			row.value = formatChoices(c.Value.Items)
		case takesValue(c.Op):
			row.value = formatOperand(c.Op, c.Value)
		}
		rows[i] = row
	}
	return rows
}

func isPattern(op models.Op) bool { return op == models.OpGlob || op == models.OpRegex }

func formatOperand(op models.Op, value models.Value) string {
	if isPattern(op) && value.Text != "" && parseOperand(op, value.Text).Text == value.Text && !strings.ContainsAny(value.Text, "\r\n") {
		return value.Text
	}
	return literal.format(encode(value))
}

// parseOperand reads a pattern such as 404 as text, since a pattern can be nothing else.
func parseOperand(op models.Op, typed string) (value models.Value) {
	raw, _ := literal.parse(typed)
	_ = json.Unmarshal(raw, &value)
	if isPattern(op) && value.Scalar() {
		value.Kind = models.Text
	}
	return value
}

// formatChoices writes a, b, c, or a JSON list where that would not read back the same.
func formatChoices(items []models.Value) string {
	typed := make([]string, len(items))
	for i, item := range items {
		typed[i] = literal.format(encode(item))
	}
	plain := strings.Join(typed, ", ")
	if slices.Equal(encode(parseChoices(plain)), encode(items)) {
		return plain
	}
	return string(encode(items))
}

func parseChoices(typed string) models.Value {
	list := models.Value{Kind: models.List}
	if json.Unmarshal([]byte(typed), &list.Items) == nil {
		return list
	}
	for item := range strings.SplitSeq(typed, ",") {
		if value := parseOperand(models.OpIn, item); !value.IsZero() {
			list.Items = append(list.Items, value)
		}
	}
	return list
}

func conditionsOf(rows []conditionRow) []models.Condition {
	conditions := make([]models.Condition, len(rows))
	for i, row := range rows {
		c := models.Condition{Op: row.op}
		raw, _ := pointer.parse(row.pointer)
		_ = json.Unmarshal(raw, &c.Pointer)
		switch row.op {
		case opAnyOf:
			c = models.Condition{AnyOf: conditionsOf(row.under)}
		case models.OpSome:
			c.Where = conditionsOf(row.under)
		case models.OpExists:
		case opAbsent:
			c.Op, c.Value = models.OpExists, models.Value{Kind: models.Bool, Text: "false"}
		case models.OpIn:
			c.Value = parseChoices(row.value)
		default:
			c.Value = parseOperand(row.op, row.value)
		}
		conditions[i] = c
	}
	return conditions
}

// rowEdit is what a button asked to change about the rows: a list to add to, or a row to remove.
type rowEdit struct{ add, remove string }

// readRows reads the list at path. Its controls are named as package manage names their problems.
func readRows(values url.Values, path string, edit rowEdit, depth int) (rows []conditionRow) {
	for i := 0; depth > 0; i++ {
		at := fmt.Sprintf("%s[%d]", path, i)
		if !values.Has(at + ".op") {
			break
		}
		row := conditionRow{op: models.Op(values.Get(at + ".op")), pointer: values.Get(at + ".pointer"), value: values.Get(at + ".value")}
		if list := listUnder(row.op); list != "" {
			if row.under = readRows(values, at+"."+list, edit, depth-1); len(row.under) == 0 {
				row.under = []conditionRow{{op: models.OpEq}}
			}
		}
		if at != edit.remove {
			rows = append(rows, row)
		}
	}
	if path == edit.add {
		rows = append(rows, conditionRow{op: models.OpEq})
	}
	return rows
}

// withoutBlanks drops the rows that were added and never filled in.
func withoutBlanks(rows []conditionRow) (kept []conditionRow) {
	for _, row := range rows {
		row.under = withoutBlanks(row.under)
		if strings.TrimSpace(row.pointer+row.value) != "" || len(row.under) > 0 {
			kept = append(kept, row)
		}
	}
	return kept
}

// conditionList is a list of rows as it is drawn.
type conditionList struct {
	Path, Problem string
	Rows          []conditionControls
}

type conditionControls struct {
	Path, Problem string
	// Controls are the pointer, the op and the value, as far as the op has them.
	Controls []control
	Under    *conditionList
}

func (f *form) drawRows(rows []conditionRow, path string) *conditionList {
	list := &conditionList{Path: path}
	for i, row := range rows {
		at := fmt.Sprintf("%s[%d]", path, i)
		drawn := conditionControls{Path: at}
		add := func(value string, fd field) {
			fd.Name = at + "." + fd.Name
			drawn.Controls = append(drawn.Controls, control{fd, value, f.problem(fd.Name)})
		}
		if row.op != opAnyOf {
			fd := field{Name: "pointer", Label: "Pointer", Kind: pointer, Placeholder: "/severity", Suggest: "pointers"}
			if strings.Contains(path, ".where") {
				fd.Placeholder, fd.Suggest = `/name, or "" for the element`, ""
			}
			add(row.pointer, fd)
		}
		add(string(row.op), field{Name: "op", Label: "Test", Options: opOptions, Redraw: true})
		if takesValue(row.op) {
			examples := map[models.Op]string{models.OpIn: "critical, high", models.OpGlob: "db-*", models.OpRegex: `^v\d+`}
			add(row.value, field{Name: "value", Label: "Value", Kind: literal, Placeholder: examples[row.op]})
		}
		if name := listUnder(row.op); name != "" {
			drawn.Under = f.drawRows(row.under, at+"."+name)
		}
		drawn.Problem = f.problem(at)
		list.Rows = append(list.Rows, drawn)
	}
	list.Problem = f.problem(path)
	return list
}

// describeCondition says a condition in the form's own words.
func describeCondition(c models.Condition) string { return rowsOf([]models.Condition{c})[0].String() }

func (r conditionRow) String() string {
	under := make([]string, len(r.under))
	for i, row := range r.under {
		under[i] = row.String()
	}
	if r.op == opAnyOf {
		return strings.Join(under, " or ")
	}
	return strings.TrimSpace(r.pointer + " " + labelOf(opOptions, string(r.op)) + " " + r.value + strings.Join(under, " and "))
}
