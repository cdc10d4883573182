#!/usr/bin/env bash
# Trains what ships in models/weights, and the baselines that the benchmarks compare it with.
#   training/recipes.sh TEXT_FOLDER OUT_FOLDER RECIPE...
# MINUTES=3 makes each run three times as long. A recipe that builds on a shipped model reads it from models/weights.
set -euo pipefail
text=$1 out=$2
shift 2
mkdir -p "$out"
# glibc otherwise hands each large tensor's memory back, and a CPU run spends a fifth of its time getting it again.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=4000000000

files() { for name in "${@:3}"; do echo "$text/$name.$2.tsv.xz@$1"; done; }
minutes() { echo --minutes "$(awk "BEGIN { print $1 * ${MINUTES:-1} }")"; }
zh_news() { files "$1" en-zh wmt-news-2008-2020 wmt-2021-2023 news-commentary-sample mlqe-pe pud xquad; }
zh_other() { files "$1" en-zh un-dev un-sample tico19 tatoeba; }
zh_small_docs() { files "$1" en-zh dart-docs freebsd-docs go-docs godot-editor jupyterlab kicad-docs postgis-docs postgis-workshop python-packaging; }
zh() {
  zh_news 2.5; zh_other 1.5; files 1.5 en-zh gnome-user-docs comprehensive-rust; files 0.8 en-zh cedict
  files 0.6 en-zh python-docs django-docs; files 0.35 en-zh angular-docs kubernetes-docs; zh_small_docs 0.35
}
fr() {
  files 1 en-fr wmt-news-2008-2020 pud diabla gnome-user-docs; files 0.5 en-fr tico19 mt-geneval orca-help gnome-devel-docs
  files 0.35 en-fr python-docs django-docs; files 0.15 en-fr kicad-docs postgis-docs; files 0.08 en-fr europarl tatoeba
}
de() {
  files 1 en-de pud gnome-user-docs gnome-devel-docs orca-help
  files 0.5 en-de wmt-news-2008-2020 wmt-2021-2023 mlqe-pe openstack-ops-guide kicad-docs postgis-docs
  files 0.15 en-de bcontrast mt-geneval godot-editor; files 0.06 en-de tatoeba
}
de_news() { files 1 en-de wmt-news-2008-2020 pud; files 0.4 en-de wmt-2021-2023 mlqe-pe gnome-user-docs; }
fr_news() { files "$1" en-fr wmt-news-2008-2020 pud; }
t5() { cat-train train --rate 0.007 --base google-t5/t5-small --out "$out/$1.safetensors" "${@:2}"; }
material=(--material "$out/table-en-fr.npz" "$out/table-en-de.npz" "$out/trips-en-fr.jsonl")
short=(--start bisync.safetensors --warmup 5)

# shellcheck disable=SC2046
for recipe in "$@"; do case $recipe in
  material)
    for pair in en-fr en-de; do cat-train table "$text"/*."$pair".tsv.xz --out "$out/table-$pair.npz"; done
    cat-train round-trips $(fr_news 1) $(files 0.03 en-fr europarl) -n 1300 \
      --models google-t5/t5-small google/flan-t5-small --out "$out/trips-en-fr.jsonl" ;;
  lexicon)
    cat-train lexicon --out "$out/lexicon.json" $(files 1 en-fr wmt-news-2008-2020 pud diabla tico19 mt-geneval gnome-user-docs) \
      $(files 0.4 en-fr tatoeba) $(files 0.2 en-fr europarl python-docs django-docs) \
      $(files 1 en-de wmt-news-2008-2020 wmt-2021-2023 pud mlqe-pe mt-geneval bcontrast gnome-user-docs gnome-devel-docs) \
      $(files 0.4 en-de tatoeba kicad-docs openstack-ops-guide)
    gzip -9nf "$out/lexicon.json" ;;
  table-en-zh)
    cat-train table --ranker 7000 --meanings sentence-transformers/LaBSE \
      --out "$out/table-en-zh.npz" $(zh_news 1) $(zh_other 0.6) $(files 0.5 en-zh cedict) $(zh_small_docs 0.15) \
      $(files 0.3 en-zh gnome-user-docs comprehensive-rust) $(files 0.06 en-zh python-docs django-docs kubernetes-docs angular-docs) ;;
  marian-en-zh)
    [ -d "$out/new" ] || cat-train new $(zh) --meanings sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --out "$out/new"
    marian=(train --rank 0 --tokens 3000 --warmup 60)
    [ -d "$out/marian-first" ] || cat-train "${marian[@]}" $(zh) --base "$out/new" --out "$out/marian-first" --rate 0.0035 $(minutes 58)
    cat-train "${marian[@]}" $(zh) $(zh_news 1) --base "$out/marian-first" --out "$out/marian-en-zh" --rate 0.0025 --seed 1 $(minutes 62) ;;
  wpm-en-zh)
    cat-train train $(zh_news 1) $(zh_other 0.3) $(files 0.05 en-zh python-docs django-docs kubernetes-docs gnome-user-docs) \
      --base marian-en-zh --out "$out/wpm-en-zh.safetensors" --tasks wpm --rank 64 --rate 0.007 --tokens 3000 $(minutes 18) ;;
  bisync)
    [ -f "$out/first.safetensors" ] ||
      t5 first $(fr) $(de) --tasks dual=40 revision=27 edit-mt=23 fuzzy=3 translate=7 "${material[@]}" $(minutes 54)
    t5 bisync $(fr) $(fr_news 1) $(de) --tasks edit-mt=55 revision=22 dual=18 fuzzy=5 "${material[@]}" \
      --start "$out/first.safetensors" --rate 0.004 --seed 1 $(minutes 13) ;;
  wpm)
    [ -f "$out/wpm-first.safetensors" ] ||
      t5 wpm-first $(de_news) $(fr_news 0.5) --tasks wpm --start "$out/first.safetensors" $(minutes 10)
    [ -f "$out/wpm-second.safetensors" ] ||
      t5 wpm-second $(de_news) $(fr_news 0.2) --tasks wpm --start "$out/wpm-first.safetensors" --seed 1 $(minutes 14)
    t5 wpm $(de_news) $(fr_news 0.05) --tasks wpm --start "$out/wpm-second.safetensors" --rate 0.004 --seed 2 $(minutes 8) ;;
  manuals)
    t5 manuals $(files 1 en-fr python-docs django-docs gnome-user-docs orca-help) $(files 0.3 en-fr gnome-devel-docs kicad-docs postgis-docs) \
      $(files 1 en-de gnome-user-docs gnome-devel-docs orca-help) $(files 0.4 en-de kicad-docs postgis-docs) \
      $(fr_news 0.15) $(files 0.08 en-de wmt-news-2008-2020) --one-way --start bisync.safetensors --rate 0.005 $(minutes 30) ;;
  edit-levt) t5 edit-levt $(fr) --tasks edit-levt --start "$out/first.safetensors" "${material[@]}" $(minutes 6) ;;
  gwlan-baselines)
    for task in trans-npe wpm-prefix wpm-suffix wpm-zero wpm-bi; do
      t5 $task $(de_news) --one-way --tasks $task "${short[@]}" $(minutes 0.5)
    done ;;
  levt) t5 levt $(fr) --one-way --tasks levt "${short[@]}" $(minutes 1) ;;
  dual-baselines)
    for task in dual independent; do t5 $task $(fr) --tasks $task "${material[@]}" --warmup 5 $(minutes 0.8); done
    t5 bidirectional $(files 1 en-fr tatoeba) --one-way --tasks bidirectional "${short[@]}" $(minutes 0.8)
    # Parallel UD has the same sentences in all three languages.
    awk -F'\t' 'NR == FNR { de[$1] = $2; next } $1 in de { print $1 "\t" de[$1] "\t" $2 }' \
      <(xzcat "$text/pud.en-de.tsv.xz") <(xzcat "$text/pud.en-fr.tsv.xz") >"$out/pud.en-de-fr.tsv"
    t5 multi-target "$out/pud.en-de-fr.tsv" --one-way --tasks dual --warmup 5 $(minutes 0.8) ;;
  *) echo "no such recipe: $recipe" >&2 && exit 2 ;;
esac; done
