package tabular

import "bytes"

// sampleBytes is how much of a file decides its layout.
const sampleBytes = 256 << 10

// binaryKind names a file that is no text at all, so that its bytes are not counted as lines.
func binaryKind(sample []byte) string {
	firstLine := sample
	if end := bytes.IndexAny(sample, "\r\n"); end >= 0 {
		firstLine = sample[:end]
	}
	switch {
	case bytes.HasPrefix(sample, []byte(zipMagic)):
		return "a ZIP archive or a workbook packed in gzip"
	case bytes.HasPrefix(sample, []byte(parquetMagic+"\x15")):
		return "Parquet packed in gzip"
	case bytes.HasPrefix(bytes.TrimSpace(sample), []byte("<")):
		return "HTML or XML"
	case bytes.ContainsFunc(firstLine, func(r rune) bool { return r < '\t' }):
		return "binary data"
	}
	return ""
}
