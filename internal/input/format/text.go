package format

func readText(data []byte, charset string) (document, error) {
	if isBinary(data) {
		return document{}, errBinary
	}
	text, warning := decodeText(data, charset)
	return document{text: unixLines(text), warning: warning}, nil
}
