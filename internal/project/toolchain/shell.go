package toolchain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknownValue stands in a script for what only its own runner could fill in.
const unknownValue = "${UNKNOWN}"

// arg is one word of a command.
type arg struct {
	text string // without its quotes
	raw  string // as it is written
}

// call is one program that a script starts.
type call struct {
	dir     string   // from the top of the repository
	env     []string // the assignments before the program, as they are written
	wrapper []arg    // what starts the program, such as "uv run"
	args    []arg    // the program and its arguments; none if the call only redirects
	feed    string   // the commands before it in a pipeline
	writes  []string // the files that its output replaces or extends

	isOpen      bool // it needs a variable, or a folder, that is not known here
	isInner     bool // it is in a command substitution
	isTolerated bool // the script goes on with "|| true"
}

func (c call) words() []string {
	words := make([]string, len(c.args))
	for i, a := range c.args {
		words[i] = a.text
	}
	return words
}

// program is the name of the program, without its folder, a variable before it or a version after it.
func (c call) program() string {
	if len(c.args) == 0 {
		return ""
	}
	return programName(c.args[0].text)
}

func programName(text string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(text, "@"), "@")
	name, _, _ = strings.Cut(path.Base(name), "==")
	return name[strings.LastIndex(name, "}")+1:]
}

// operands are the arguments that are not flags.
func (c call) operands() []string {
	if len(c.args) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.words()[1:], isFlag)
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

func flagName(word string) string {
	name, _, _ := strings.Cut(word, "=")
	return name
}

// hasFlag reports whether the call has one of the flags, with or without a value.
func (c call) hasFlag(list string) bool {
	return slices.ContainsFunc(c.args, func(a arg) bool { return isOneOf(flagName(a.text), list) })
}

// value returns what follows the first of the flags, or "".
func (c call) value(list string) string {
	for i, a := range c.args {
		name, value, joined := strings.Cut(a.text, "=")
		switch {
		case !isOneOf(name, list):
		case joined:
			return value
		case i+1 < len(c.args):
			return c.args[i+1].text
		}
	}
	return ""
}

// String returns the call as a command, without its feed and its redirections.
func (c call) String() string {
	return join(strings.Join(c.env, " "), written(c.wrapper), written(c.args))
}

func written(args []arg) string {
	words := make([]string, len(args))
	for i, a := range args {
		words[i] = a.raw
	}
	return strings.Join(words, " ")
}

// join puts spaces between those of the parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// plain makes an argument of each word of a text that needs no quotes.
func plain(text string) (args []arg) {
	for word := range strings.FieldsSeq(text) {
		args = append(args, arg{word, word})
	}
	return args
}

// quote makes any text one word of a shell command.
func quote(text string) string {
	isSpecial := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_./-=:,+@", r) }
	if text != "" && !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quoteAll(texts []string) string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = quote(text)
	}
	return strings.Join(words, " ")
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// script is what a shell would run of a text, whichever way its conditions go.
type script struct {
	calls    []call
	isBroken bool // the text is not shell
	isChain  bool // it has only calls, joined by "&&" or ";"
}

// parseScript lists the calls of a text that starts in dir with the variables.
func parseScript(dir, text string, variables map[string]string) script {
	r := &scriptReader{dir: dir, variables: map[string]string{"PWD": ".", "@": "", "*": ""}}
	r.isChain = true
	maps.Copy(r.variables, variables)
	r.read(text, call{}, true)
	return r.script
}

type scriptReader struct {
	script
	dir       string
	variables map[string]string
}

// source is a text in which nodes have their positions.
type source struct {
	text   string
	expand bool // its variables are still to be filled in
}

func (s source) of(node syntax.Node) string { return s.text[node.Pos().Offset():node.End().Offset()] }

// read takes a text, each of whose calls starts as a copy of around.
func (r *scriptReader) read(text string, around call, expand bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		r.isBroken, r.isChain = true, false
		return
	}
	for _, stmt := range file.Stmts {
		r.statement(source{text, expand}, stmt, around)
	}
}

func (r *scriptReader) statement(s source, stmt *syntax.Stmt, around call) {
	if stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
		r.isChain = false
	}
	for _, redirect := range stmt.Redirs {
		if isOneOf(redirect.Op.String(), "> >> &> &>> >|") {
			r.calls = append(r.calls, call{dir: r.dir, writes: []string{unquoted(s, redirect.Word.Parts)}})
		}
	}
	switch command := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		if s.expand {
			r.read(r.expanded(s, command), around, false)
		} else {
			r.simple(s, command, around)
		}
	case *syntax.BinaryCmd:
		first, second := around, around
		switch command.Op {
		case syntax.OrStmt:
			first.isTolerated = around.isTolerated || isOneOf(s.of(command.Y), "true :")
		case syntax.Pipe, syntax.PipeAll:
			second.feed = r.expanded(s, command.X)
		}
		r.isChain = r.isChain && command.Op == syntax.AndStmt
		r.statement(s, command.X, first)
		r.statement(s, command.Y, second)
	case *syntax.DeclClause:
		r.isChain = false
		r.assign(s, command.Args)
		r.within(s, command, call{isInner: true})
	case *syntax.FuncDecl: // it has arguments of its own
		r.isChain = false
		outer := maps.Clone(r.variables)
		maps.Copy(r.variables, map[string]string{"1": unknownValue, "@": unknownValue, "*": unknownValue})
		r.within(s, command, around)
		r.variables = outer
	default:
		r.isChain = false
		r.within(s, command, around)
	}
}

// within takes the statements inside a node. A "cd" among them ends with the node.
func (r *scriptReader) within(s source, node syntax.Node, around call) {
	outer := r.dir
	syntax.Walk(node, func(inner syntax.Node) bool {
		stmt, isStatement := inner.(*syntax.Stmt)
		if isStatement {
			r.statement(s, stmt, around)
		}
		return !isStatement
	})
	r.dir = outer
}

// expanded returns the text of a node with the known variables filled in.
func (r *scriptReader) expanded(s source, node syntax.Node) string {
	var text strings.Builder
	done := node.Pos().Offset()
	syntax.Walk(node, func(inner syntax.Node) bool {
		parameter, isParameter := inner.(*syntax.ParamExp)
		if !isParameter || parameter.Param == nil || parameter.Pos().Offset() < done {
			return true
		}
		value, known := r.variables[parameter.Param.Value]
		if parameter.Exp != nil && isOneOf(parameter.Exp.Op.String(), ":- - := =") {
			if value == "" && parameter.Exp.Word != nil {
				value = unquoted(s, parameter.Exp.Word.Parts)
			}
			known = true
		} else if !parameter.Short && s.of(parameter) != "${"+parameter.Param.Value+"}" {
			known = false
		}
		if known {
			text.WriteString(s.text[done:parameter.Pos().Offset()] + value)
			done = parameter.End().Offset()
		}
		return false
	})
	return text.String() + s.text[done:max(done, node.End().Offset())]
}

func (r *scriptReader) assign(s source, assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		value := ""
		if a.Array != nil {
			value = unknownValue
		} else if a.Value != nil {
			value = unquoted(s, a.Value.Parts)
		}
		r.variables[a.Name.Value] = value
	}
}

func (r *scriptReader) simple(s source, command *syntax.CallExpr, c call) {
	r.within(s, command, call{isInner: true, isTolerated: c.isTolerated})
	if len(command.Args) == 0 {
		r.isChain = false
		r.assign(s, command.Assigns)
		return
	}
	for _, a := range command.Assigns {
		c.env = append(c.env, s.of(a))
	}
	for _, word := range command.Args {
		text := unquoted(s, word.Parts)
		if text != "" { // such as "$@"
			c.args = append(c.args, arg{text, s.of(word)})
		}
	}
	c.dir = r.dir
	if c.program() == "cd" {
		r.dir = changeDir(r.dir, strings.Join(c.operands(), " "))
	}
	c = c.unwrapped()
	c.isOpen = hasVariable(join(c.dir, c.feed, written(c.args[min(1, len(c.args)):])))
	r.calls = append(r.calls, c)
}

// changeDir takes a script that goes to a folder computed from its own path to mean the top of its project.
func changeDir(dir, to string) string {
	switch {
	case strings.Contains(to, "dirname") || strings.Contains(to, "--show-toplevel"):
		return dir
	case path.IsAbs(to) || to == "":
		return unknownValue
	default:
		return path.Join(dir, to)
	}
}

func hasVariable(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return strings.Contains(text, "$")
	}
	found := false
	syntax.Walk(file, func(node syntax.Node) bool {
		parameter, isParameter := node.(*syntax.ParamExp)
		found = found || isParameter && (parameter.Param == nil || !isOneOf(parameter.Param.Value, "HOME PATH"))
		return !found
	})
	return found
}

func unquoted(s source, parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += unquoted(s, part.Parts)
		default:
			text += s.of(part)
		}
	}
	return text
}
