package verdict

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// noneElsewhere is "none" in the languages that a judge may answer in, without blanks and marks.
// With a word that is missing here, a pass is asked for again, so the list only saves calls.
var noneElsewhere = setOf(`なし 無し ない 特になし 該当なし 問題なし ありません 特にありません 无 無 没有 沒有 暂无 暫無 无问题 未发现
	없음 없습니다 해당없음 нет отсутствуют немає keine keiner keins aucun aucune rien néant ninguno ninguna nada
	nenhum nenhuma nessuno nessuna geen brak yok inga ingen žádné khôngcó tidakada لايوجد`)

// defectsElsewhere are words for defects in languages that are written in Latin letters, as English is. A heading in
// another script needs no list: see isShortAndForeign.
var defectsElsewhere = setOf(`fehler mängel probleme risiken lücken abweichungen befunde erreurs défauts problèmes
	risques lacunes écarts anomalies errores defectos problemas riesgos fallos hallazgos erros defeitos riscos falhas
	lacunas errori difetti problemi rischi fouten problemen błędy problemy chyby problémy hatalar sorunlar fel feil fejl
	lỗi masalah kesalahan`)

var (
	plainMarks    = strings.NewReplacer("：", ": ", "；", "; ", "，", ", ", "。", ". ", "・", "- ", "\u3000", " ")
	wideBracketed = pattern(`[（【［]([ -~]+)[）】］]`)
)

// withPlainMarks gives the start of a line the punctuation that the reply's form is written in: "blocking：" reads as
// "blocking:". The start ends at the first letter outside ASCII, so a sentence in another script keeps its own marks.
func withPlainMarks(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	if end < 0 {
		end = len(text)
	}
	start := text[:end]
	if !strings.ContainsAny(start, "：；，。・\u3000（【［") {
		return text
	}
	return strings.TrimSpace(plainMarks.Replace(wideBracketed.ReplaceAllString(start, "($1) ")) + text[end:])
}

// isShortAndForeign reports whether the text is a word or two in another script than the Latin one.
func isShortAndForeign(text string) bool {
	const longest = 12
	isLatin := func(r rune) bool { return unicode.Is(unicode.Latin, r) }
	return utf8.RuneCountInString(text) <= longest && strings.ContainsFunc(text, unicode.IsLetter) &&
		!strings.ContainsFunc(text, isLatin)
}
