#!/usr/bin/env bash
# Trains the T5 adapters and their baselines on, with text from T5-base. It is sized for a GPU, and has not run on one.
#   training/longer_recipes.sh TEXT_FOLDER OUT_FOLDER RECIPE...
# Run `tables`, each `distil-*` and each `trips-*` first. The others may then run side by side.
# MINUTES=3 makes each run three times as long.
set -euo pipefail
text=$1 out=$2
shift 2
mkdir -p "$out"

files() { for name in "${@:3}"; do echo "$text/$name.$2.tsv.xz@$1"; done; }
minutes() { echo --minutes "$(awk "BEGIN { print $1 * ${MINUTES:-1} }")"; }
zh_news() { files "$1" en-zh wmt-news-2008-2020 wmt-2021-2023 news-commentary-sample mlqe-pe pud xquad; }
# What T5-base made of English text that has no French or German translation.
distilled() { for name in "${@:3}"; do echo "$out/$name.$2.tsv@$1"; done; }
fr_docs() { files "$1" en-fr python-docs django-docs gnome-user-docs orca-help gnome-devel-docs kicad-docs postgis-docs; }
de_docs() { files "$1" en-de gnome-user-docs gnome-devel-docs orca-help openstack-ops-guide kicad-docs postgis-docs; }
fr_news() { files "$1" en-fr wmt-news-2008-2020 pud tico19 mt-geneval diabla; }
de_news() { files "$1" en-de wmt-news-2008-2020 wmt-2021-2023 pud mlqe-pe mt-geneval; }
fr() {
  fr_news 2; fr_docs 1; files 0.6 en-fr europarl; files 0.35 en-fr tatoeba; files 0.5 en-fr godot-editor jupyterlab
  distilled 0.8 en-fr news; distilled 0.3 en-fr docs
}
de() {
  de_news 1.2; de_docs 2; files 0.5 en-de bcontrast godot-editor jupyterlab wmt-train-sample; files 0.25 en-de tatoeba
  distilled 0.6 en-de news docs; distilled 0.25 en-de europarl
}
de_gwlan() { de_news 1.5; files 0.7 en-de wmt-train-sample; files 0.1 en-de tatoeba; distilled 1 en-de news; distilled 0.5 en-de europarl; }
t5() { cat-train train --rate 0.005 --warmup 40 --base google-t5/t5-small --out "$out/$1.safetensors" "${batch[@]}" "${@:2}"; }
# These suit a GPU. On a CPU, use TOKENS=2000 WORKERS=0.
batch=(--tokens "${TOKENS:-8000}" --workers "${WORKERS:-1}")
material=(--material "$out/table-en-fr.npz" "$out/table-en-de.npz" "$out/trips-en-fr.jsonl" "$out/trips-en-de.jsonl")

# shellcheck disable=SC2046
for recipe in "$@"; do case $recipe in
  tables)
    for pair in en-fr en-de; do cat-train table "$text"/*."$pair".tsv.xz --out "$out/table-$pair.npz"; done ;;
  distil-*)
    IFS=- read -r _ name language <<<"$recipe"
    case $name-$language in
      news-de) sources=$(zh_news 1; files 1 en-zh un-dev un-sample tico19; files 1 en-fr diabla) ;;
      news-fr) sources=$(zh_news 1; files 1 en-de wmt-news-2008-2020 wmt-2021-2023 mlqe-pe) ;;
      docs-de) sources=$(files 1 en-fr python-docs django-docs; files 0.6 en-zh kubernetes-docs angular-docs) ;;
      docs-fr) sources=$(files 1 en-zh kubernetes-docs angular-docs) ;;
      europarl-de) sources=$(files 1 en-fr europarl) ;;
      *) echo "no such recipe: $recipe" >&2 && exit 2 ;;
    esac
    cat-train distil $sources --model google-t5/t5-base --to "$language" --out "$out/$name.en-$language.tsv" ;;
  trips-fr)
    cat-train round-trips $(fr_news 2) $(files 0.5 en-fr europarl) $(fr_docs 0.2) $(distilled 1 en-fr news) -n 120000 \
      --models google-t5/t5-small bisync.safetensors --out "$out/trips-en-fr.jsonl" ;;
  trips-de)
    cat-train round-trips $(de_news 1) $(de_docs 0.5) -n 60000 --models google-t5/t5-small bisync.safetensors --out "$out/trips-en-de.jsonl" ;;
  bisync)
    t5 bisync $(fr) $(de) --tasks revision=28 edit-mt=27 dual=27 unmix=15 fuzzy=3 "${material[@]}" --start bisync.safetensors $(minutes 15) ;;
  wpm)
    t5 wpm $(de_gwlan) $(fr_news 1.5) $(files 0.3 en-fr europarl) $(distilled 0.6 en-fr news) $(fr_docs 0.2) $(de_docs 0.5) \
      --tasks wpm --start wpm.safetensors $(minutes 15) ;;
  manuals)
    t5 manuals $(fr_docs 1) $(de_docs 1.5) $(fr_news 0.5) $(de_news 0.3) $(distilled 0.6 en-de docs) $(distilled 0.5 en-fr docs) \
      $(distilled 0.3 en-de news) $(distilled 0.3 en-fr news) --one-way --start manuals.safetensors --rate 0.003 $(minutes 8) ;;
  edit-levt) t5 edit-levt $(fr) --tasks edit-levt --start bisync.safetensors "${material[@]}" $(minutes 15) ;;
  trans-npe | wpm-prefix | wpm-suffix | wpm-zero | wpm-bi)
    t5 "$recipe" $(de_gwlan) --one-way --tasks "$recipe" --start bisync.safetensors $(minutes 3) ;;
  levt) t5 levt $(fr) --one-way --tasks levt --start bisync.safetensors $(minutes 3) ;;
  dual | independent) t5 "$recipe" $(fr) --tasks "$recipe" "${material[@]}" --steps 600 ;;
  bidirectional) t5 bidirectional $(fr_news 1) $(files 0.3 en-fr europarl tatoeba) --one-way --tasks bidirectional --start bisync.safetensors $(minutes 3) ;;
  *) echo "no such recipe: $recipe" >&2 && exit 2 ;;
esac; done
