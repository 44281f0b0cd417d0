package secret

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// shortest is the length of the shortest secret. A shorter text turns up in honest work by chance.
const shortest = 8

var (
	// describes matches the names of settings that say something about a secret, or that are meant to be published.
	describes = lazy.Regexp(`(^|_)(PUBLIC|PUBLISHABLE)(_|$)|^GIT_CONFIG_KEY_|_(ID|SHA|COMMIT|VERSION|ADDRESS|URL|URI|` +
		`ENDPOINT|HOST|FILE|PATH|DIR|NAME|HEADER|TYPE|REGION|BACKEND|PROVIDER|STORE|HELPER|TTL|EXPIRY|ALGORITHM)$`)
	// ordinary matches a word, a number, a path and a placeholder.
	ordinary = lazy.Regexp(`^([A-Z]?[a-z]{1,13}|[A-Z]{1,13}|[\d.]{1,15}|<.*>|\$[A-Z_]+)$|` +
		`^(~|\.\.?|/[a-z]+|/Users)/|\$[{(]|(?i:change[-_ ]?(me|this)|^your[-_ ]|xxxx|placeholder|^example)`)
	token     = lazy.Regexp(`^[\w+/=.-]{24,}$`)
	longRun   = lazy.Regexp(`[A-Za-z0-9+/]{16,}`)
	wordBreak = lazy.Regexp(`([a-z0-9])([A-Z])|[.-]`)
	setting   = lazy.Regexp(`([\w.-]+)["']?[ \t]*(?:=>|[:=])[ \t]*` +
		`(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'{\[][^\n"]*))`)
	privateKey = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END`)
	keyLine    = lazy.Regexp(`[A-Za-z0-9+/]{40,}`)
)

// settingsFiles are the extensions of the files in which a value needs no quotes.
var settingsFiles = []string{
	"", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".npmrc", ".pypirc", ".vars", ".secrets",
}

// IsEnvFile reports whether the file is .env or one of its like.
func IsEnvFile(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env")
}

// LearnVariables takes in the secrets of an environment, whether or not members are given them.
func (k *Known) LearnVariables(env []string) {
	for _, entry := range env {
		key, value, _ := strings.Cut(entry, "=")
		k.learn(Name{Key: key}, secretsIn(key, value, false))
	}
}

// LearnFile takes in the secrets of a file that the owner keeps out of git.
func (k *Known) LearnFile(name, text string) {
	if strings.Contains(text, "\x00") {
		return
	}
	isEnv := IsEnvFile(name)
	isCode := !isEnv && !slices.Contains(settingsFiles, path.Ext(name))
	for _, found := range setting.FindAllStringSubmatch(text, -1) {
		key, quoted := found[1], found[2]+found[3]
		bare, _, _ := strings.Cut(found[4], " #")
		if isCode && !strings.ContainsAny(quoted, "0123456789") { // such as token = "identifier", or token = next()
			continue
		}
		values := secretsIn(key, strings.TrimSpace(quoted+bare), isEnv)
		if unescaped := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`).Replace(found[2]); unescaped != found[2] {
			values = append(values, secretsIn(key, unescaped, isEnv)...)
		}
		k.learn(Name{key, name}, values)
	}
	k.learn(Name{File: name}, looseKeys(text))
}

// looseKeys returns the keys that are known by their look alone, wherever they stand in a file.
func looseKeys(text string) []string {
	loose := linesOfKeys(text)
	for _, f := range findFormats(text) {
		if !strings.HasPrefix(f.text, "-----") {
			loose = append(loose, f.text)
		}
	}
	if whole := strings.TrimSpace(text); looksRandom(whole) && !strings.Contains(strings.TrimRight(whole, "="), "=") {
		loose = append(loose, whole)
	}
	return loose
}

// secretsIn returns what is secret of a setting's value. With byLook, a value that looks random is, whatever its name.
func secretsIn(key, value string, byLook bool) []string {
	if lines := linesOfKeys(value); len(lines) > 0 {
		return lines
	}
	words := strings.ToUpper(wordBreak.ReplaceAllString(key, "${1}_${2}"))
	isDescribed := describes.MatchString(words) && !strings.Contains(words, "WEBHOOK")
	isFormat := secretValue.MatchString(value) && !strings.Contains(words, "PUBLIC")
	values := loginsIn(value)
	if isFormat || !isDescribed && (IsName(words) || byLook && looksRandom(value)) {
		values = append(values, strings.TrimSpace(strings.NewReplacer("\r", "", "\n", "").Replace(value)))
	}
	return slices.DeleteFunc(values, func(v string) bool { return len(v) < shortest || ordinary.MatchString(v) })
}

// loginsIn returns the password of a URL, and the keys among its parameters.
func loginsIn(value string) (logins []string) {
	if !strings.Contains(value, "://") {
		return nil
	}
	address, err := url.Parse(strings.TrimPrefix(value, "jdbc:"))
	if err != nil {
		return nil
	}
	if password, has := address.User.Password(); has {
		logins = append(logins, password)
	}
	if user := address.User.Username(); looksRandom(user) {
		logins = append(logins, user)
	}
	for key, values := range address.Query() {
		if IsName(key) || key == "key" {
			logins = append(logins, values...)
		}
	}
	return logins
}

// linesOfKeys returns the body of each private key by lines, since a copy may be indented, quoted or escaped.
func linesOfKeys(text string) (lines []string) {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	for _, key := range privateKey.FindAllStringSubmatch(strings.ReplaceAll(text, `\n`, "\n"), -1) {
		body := keyLine.FindAllString(key[1], -1)
		if len(body) > 1 && strings.HasPrefix(body[0], "b3BlbnNzaC1rZXkt") { // every OpenSSH key begins alike
			body = body[1:]
		}
		lines = append(lines, body...)
	}
	return lines
}

func looksRandom(value string) bool {
	isMixed := func(run string) bool {
		const digits = "0123456789"
		return strings.ContainsAny(run, digits) && strings.Trim(run, digits) != "" && strings.Count(run, "/") < 3
	}
	return token.MatchString(value) && slices.ContainsFunc(longRun.FindAllString(value, -1), isMixed)
}
