# Draws gpujpeg-benchmark's TSV: for each case and size, our time and the best peer's.
#
#   gnuplot -c tools/chart.gnuplot results.tsv > chart.svg
if (ARGC != 1) { print "usage: gnuplot -c chart.gnuplot RESULTS.tsv > CHART.svg"; exit status 2 }

# One line for each case and size that has a peer: row, label, our time, the peer's, its name.
pairs = "< awk -F '\t' '\
  NR == 1 || $3 == \"bus-copy\" || $3 == \"empty-launch\" { next } \
  !($1 in has_case) { has_case[$1]; cases[++case_count] = $1 } \
  !($2 in has_size) { has_size[$2]; sizes[++size_count] = $2 } \
  $3 ~ /^gpujpeg/ { if (!(($1, $2) in ours)) ours[$1, $2] = $4; next } \
  !(($1, $2) in best) || $4 < best[$1, $2] { best[$1, $2] = $4; peer[$1, $2] = $3 } \
  END { for (c = 1; c <= case_count; c++) { gap = 0.6; for (s = 1; s <= size_count; s++) { \
    key = cases[c] SUBSEP sizes[s]; if (!(key in ours && key in best)) continue; \
    row += 1 + gap; gap = 0; \
    print row \"\t\" cases[c] \" \" sizes[s] \"\t\" ours[key] \"\t\" best[key] \"\t\" peer[key] } } }' '" \
  . ARG1 . "'"
set datafile separator tab
stats pairs using 1:4 nooutput

# There is no background, and these have contrast against both white and near-black.
ink = "#767d86"
blue = "#2f81f7"
orange = "#c9690c"

set terminal svg size 820, 110 + 22 * STATS_max_x font "sans-serif,13" noenhanced
set border 0
set logscale x
set xrange [*:25 * STATS_max_y]
set autoscale xfixmax
set yrange [STATS_max_x + 1:0.6]
set tics textcolor rgb ink scale 0
set grid xtics linetype 1 linecolor rgb "#c0767d86"
set xlabel "Median microseconds per frame (log scale; less is better)" textcolor rgb ink
set key above textcolor rgb ink

plot pairs using 3:1:($4 - $3):(0):ytic(2) with vectors nohead linecolor rgb ink notitle, \
  pairs using 3:1 with points pointtype 7 pointsize 0.9 linecolor rgb blue title "gpujpeg", \
  pairs using 4:1 with points pointtype 5 pointsize 0.8 linecolor rgb orange title "best peer of this run", \
  pairs using 4:1:(sprintf("%.1f× %s", $4 / $3, strcol(5))) with labels left offset 1, 0 \
    textcolor rgb ink notitle
