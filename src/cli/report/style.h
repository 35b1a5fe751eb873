#pragma once

namespace tusk::cli::report {

inline constexpr const char* kStyle = R"css(
:root { color-scheme: light dark; --ink: #1d2127; --dim: #5f6873; --paper: #fff; --rule: #d9dee4;
  --tint: #f4f6f8; --compiled: #1f8a5b; --engine: #d9822b; --builtins: #3b78c4; --compiling: #8e6bc0; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ec; --dim: #98a2ae; --paper: #14171b; --rule: #333a43; --tint: #1d2228; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  margin: 0 auto; padding: 1rem 1.5rem 4rem; max-width: 1600px; }
h1, h3, li, .name { overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin-bottom: 0; }
h2 { font-size: 1.15rem; margin: 1.6rem 0 .5rem; }
h3 { margin: 0; font-size: 1.05rem; }
a { color: var(--builtins); }
ul { margin: .4rem 0; }
.dim { color: var(--dim); margin: .2rem 0; }
.warning { color: var(--engine); font-weight: 600; }
.columns { display: flex; flex-wrap: wrap; gap: 0 4rem; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .2rem .8rem .2rem 0; }
th { color: var(--dim); font-weight: 600; border-bottom: 1px solid var(--rule); }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.bar { display: flex; height: .8rem; margin-top: .3rem; width: 16rem; background: var(--tint); }
.bar.wide { width: 100%; height: 1.4rem; }
.key { display: inline-block; width: .7rem; height: .7rem; margin-right: .3rem; }
.legend > span { margin-right: 1.5rem; white-space: nowrap; }
.compiled { background: var(--compiled); } .engine { background: var(--engine); }
.builtins { background: var(--builtins); } .compiling { background: var(--compiling); }
section { border-top: 1px solid var(--rule); padding: 1rem 0; }
summary { cursor: pointer; padding: .25rem 0; }
.region { display: flex; gap: 1rem; align-items: flex-start; }
.region > div { max-height: 85vh; overflow: auto; border: 1px solid var(--rule); }
.region > .graph { flex: none; max-width: 35%; }
.region > .code { flex: 1; }
@media (max-width: 900px) { .region { display: block; } .region > .graph { max-width: none; } }
.listing { width: 100%; min-width: 800px; table-layout: fixed; }
.listing th { position: sticky; top: 0; background: var(--tint); padding-left: .5rem; }
.listing td { font: 12px/1.4 ui-monospace, monospace; border-bottom: 1px solid var(--rule);
  padding: .3rem .5rem; }
.listing td div { white-space: pre-wrap; overflow-wrap: anywhere; padding-left: 1em; text-indent: -1em; }
.listing .cold { color: var(--dim); }
svg text { font: 11px ui-monospace, monospace; fill: var(--ink); }
svg rect { fill: var(--compiled); stroke: var(--compiled); }
svg .cold rect { fill: none; stroke: var(--dim); stroke-dasharray: 3 2; }
svg path { fill: none; stroke: var(--dim); }
svg path.back { stroke: var(--engine); stroke-width: 1.6; }
svg marker path { fill: var(--dim); stroke: none; }
)css";

}  // namespace tusk::cli::report
