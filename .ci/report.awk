# Reads `go test -v` and prints package summaries, failures and skips.
# A skip fails the run, unless it is for want of shared data and absent=1.

/^=== (RUN|CONT|NAME|PAUSE) / { test = $3; next }
/^ *--- PASS: / || /^PASS$/ { next }
/^ *--- FAIL: / { printf "%s\n%s", $0, output[$3]; delete output[$3]; next }

/^ *--- SKIP: / {
	why = tolower(last[$3])
	if (absent && why ~ /shared/ && why ~ /absent|missing|not (found|here|present)/) {
		excused++
	} else {
		printf "%s (not allowed in CI)\n%s", $0, output[$3]
		refused++
	}
	next
}

/^(ok  |FAIL|\?   )\t/ {
	# A panic or timeout belongs to the test that was running.
	if ($1 == "FAIL") printf "%s", output[test]
	print
	split("", output); split("", last); test = ""
	next
}

test == "" { print; next }
{ output[test] = output[test] $0 "\n"; last[test] = $0 }

END {
	if (excused) print "Skipped because the shared data is absent: " excused
	exit (refused > 0)
}
