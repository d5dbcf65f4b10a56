package format

import "bytes"

func looksLikeCalendar(head []byte) bool {
	line, _ := cutLine(bytes.TrimSpace(head))
	return bytes.EqualFold(bytes.TrimSpace(line), []byte("BEGIN:VCALENDAR"))
}

func cutCalendar(in *input, emit func(Part) bool) { emit(failed(in.name, errUnknownKind)) }

func calendarText(_ []byte, _ Options) (string, error) { return "", errUnknownKind }
