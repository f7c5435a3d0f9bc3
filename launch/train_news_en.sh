#!/usr/bin/env bash
# Trains the shipped English model into WORKDIR/model. DATA holds cnndm, cnn-raw and guardian.
# It needs the extra [hub], to download the token table that the word vectors start from.
#   launch/train_news_en.sh [--dry-run] DATA WORKDIR ...
source "$(dirname "$0")/common.sh"

data=${1:?give the folder of the three corpora}
workdir=${2:?give a workdir}
shift 2
vectors=$workdir/minilm-64.txt
[[ -f $vectors ]] || run "$PYTHON" -m data_prep.token_vectors "$vectors"
become "$PYTHON" -m regat_jax.main --config=configs/news_en.py --workdir="$workdir" \
    --data="$data/cnndm" --data="$data/cnn-raw" --data="$data/guardian" \
    --config.data.vectors="$vectors" "$@"
