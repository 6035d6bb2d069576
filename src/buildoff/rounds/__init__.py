"""Game rounds: browser games for shared briefs, played two at a time and scored with sliders."""
