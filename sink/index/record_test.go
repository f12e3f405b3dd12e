package index

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/bioevents/bioevents/schemas"
	"github.com/bioevents/bioevents/sink/query/querytest"
)

// fill gives every field a random value, so a field that is added to the messages and not to the record fails.
func fill(random *rand.Rand, v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString([]string{"", "title", "abstract", "𝛽é", "é", "00ff", "00FF", "abc", "\xff\x00"}[random.IntN(9)])
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case v.CanInt():
		v.SetInt([]int64{0, 1, 2, -1, 1 << 62, -1 << 63}[random.IntN(6)])
	case kind == reflect.Float64:
		v.SetFloat([]float64{0, 0.123, 1, -2, 1e300, random.Float64()}[random.IntN(6)])
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(random, field, depth)
		}
	case depth == 0 || random.IntN(4) == 0:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem(), depth-1)
	case kind == reflect.Map:
		v.Set(reflect.ValueOf([]map[string]string{{}, {"HGNC": "1"}, {"HGNC": "1", "UP": ""}}[random.IntN(3)]))
	case v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(`{"a":1}`))
	default:
		n := random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(random, v.Index(i), depth-1)
		}
	}
}

func TestRecordsLoseNothing(t *testing.T) {
	t.Parallel()
	source := querytest.New(1)
	for i := range 2000 {
		var want schemas.Result
		if i%2 == 0 {
			fill(source.Rand, reflect.ValueOf(&want).Elem(), 6)
		} else {
			want = source.Result("1")
		}
		record := encodeRecord(&want)
		if got, err := decodeRecord(record); err != nil || !reflect.DeepEqual(got, &want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		record[len(record)/2]++
		if got, err := decodeRecord(record); !errors.Is(err, errDamaged) && !reflect.DeepEqual(got, &want) {
			t.Fatalf("a damaged record gives %+v, %v", got, err)
		}
	}
}

// testdata/format1.db.gz stands for the files that users have, so it is never made again. It has the sample
// messages of package schemas, 60 random articles, and an event that waits in a topic read up to offset 1.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	packed, err := os.ReadFile("testdata/format1.db.gz")
	check(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	file, err := io.ReadAll(unpacked)
	check(t, err)
	path := newPath(t)
	check(t, os.WriteFile(path, file, 0o644))
	ix := open(t, path)

	messages, err := os.ReadFile("../../schemas/testdata/v1/output.jsonl")
	check(t, err)
	result, err := ix.Article(t.Context(), "demo-1")
	check(t, err)
	var got []byte
	for i := range result.Events {
		got = append(result.Events[i].AppendJSON(got), '\n')
	}
	if got = result.Summary.AppendJSON(got); len(result.Events) != 2 || !bytes.HasPrefix(messages, got) {
		t.Errorf("it holds %s", got)
	}
	expect(t, ix, `TNFalpha "may block" gene:HGNC:6871 site:T185 published:2026 journal:"J Demo" retracted:true`, "demo-1")

	latest, err := ix.Latest(t.Context(), 0, 100)
	check(t, err)
	held := map[string]schemas.Result{}
	for _, recent := range latest {
		held[recent.Result.Summary.PMID] = *recent.Result
	}
	var in intake
	check(t, in.resume(t.Context(), ix.reader))
	status, err := ix.Status(t.Context())
	if err != nil || len(held) < 61 || len(in.saved) != 1 || fmt.Sprint(status.Position) != "{events 01 map[0:1]}" {
		t.Errorf("it has %d articles, %d waiting events and %+v, %v", len(held), len(in.saved), status, err)
	}
	held["1"] = article("1", "cell death")
	check(t, ix.Put(t.Context(), held["1"]))
	checkAgainstMatches(t, ix, held, 200)
}
