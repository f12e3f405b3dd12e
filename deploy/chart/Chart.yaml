apiVersion: v2
name: bioevents
description: Biomedical events from PubMed, on a Kafka that you have. The shipped model's weights are for non-commercial use only.
version: 0.1.0
# A replay's Job has a podFailurePolicy.
kubeVersion: ">=1.26.0-0"
