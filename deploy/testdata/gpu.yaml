# With least.yaml: workers alone, on cards.
gpuRuntimeClassName: nvidia
worker:
  gpu: true
  image: bioevents-gpu:test
  autoscaling: {enabled: true}
replay: {name: v2, outputTopic: events-v2, gpu: true, image: "bioevents-gpu:test"}
follower: {enabled: false}
serve: {enabled: false}
monitoring: {enabled: true}
