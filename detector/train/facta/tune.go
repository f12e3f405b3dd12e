package facta

import (
	"github.com/bioevents/bioevents/detector/crf"
	"github.com/bioevents/bioevents/detector/model"
	"github.com/bioevents/bioevents/detector/train/score"
	"github.com/bioevents/bioevents/internal/standoff"
)

// tune returns the threshold with the best F1 on documents that an untuned model has not seen, and its calibration.
func tune(m *crf.Model, heldOut []*standoff.Document) (threshold float64, curve model.Curve) {
	greatest := -1.0
	for _, candidate := range []float64{1, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15} {
		if f1 := score.Triggers(heldOut, predict(m, candidate, heldOut)).Total().F1(); f1 > greatest {
			threshold, greatest = candidate, f1
		}
	}
	return threshold, score.JudgeTriggers(heldOut, predict(m, threshold, heldOut)).Curve()
}
