package kernel

import "golang.org/x/sys/cpu"

func vectorPaths() []*Path {
	var paths []*Path
	x86 := &cpu.X86
	if x86.HasAVX512VNNI && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL {
		paths = append(paths, &Path{
			Name:    "avx512-vnni",
			mulHalf: mulPanel16AVX512, mulWhole: mulPanel32AVX512, step: stepAVX512, squash: squashAVX512, rectify: rectifyAVX512,
			addScaled: addScaledAVX512, sumScaled: sumScaledAVX512, addRows: addRowsAVX512,
			gemmColumns: 32, gemmPanel: gemmPanelAVX512, dot: dotAVX512, axpy: axpyAVX512, tanh: tanhAVX512, adadelta: adadeltaAVX512,
		})
	}
	if x86.HasAVX2 && x86.HasFMA {
		avx2 := &Path{
			Name:    "avx2",
			mulHalf: mulPanel16AVX2, step: stepAVX2, squash: squashAVX2, rectify: rectifyAVX2,
			addScaled: addScaledAVX2, sumScaled: sumScaledAVX2, addRows: addRowsAVX2,
			gemmColumns: 16, gemmPanel: gemmPanelAVX2, dot: dotAVX2, axpy: axpyAVX2, tanh: tanhAVX2, adadelta: adadeltaAVX2,
		}
		if x86.HasAVXVNNI {
			vnni := *avx2
			vnni.Name, vnni.mulHalf = "avx-vnni", mulPanel16AVXVNNI
			paths = append(paths, &vnni)
		}
		paths = append(paths, avx2)
	}
	return paths
}
