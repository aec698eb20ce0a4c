// How sure an answer is, in words. A warning can outweigh the probability.

import { OTHER, capitalised, listed, named, percent } from "./wording.js";

const LEVELS = [
  {
    least: 0.9,
    steps: 4,
    words: "Very sure",
    lead: "Very likely",
    odds: "is seldom wrong, for people like those that it learnt from",
  },
  { least: 0.7, steps: 3, words: "Fairly sure", lead: "Probably", odds: "is still wrong now and then" },
  { least: 0.4, steps: 2, words: "Not sure", odds: "is wrong about as often as it is right" },
  { least: 0, steps: 1, words: "Only a guess", odds: "is wrong more often than right" },
];
const MEANINGLESS = ["unfamiliar_text", "steady_audio"];
const UNCHECKED = ["uncalibrated", "unpaired_fusion", "unfamiliar_audio"];
const MOST_NAMED = 3;

export function sureness({ label, probabilities, candidates, warnings }) {
  const warned = (codes) => warnings.some((warning) => codes.includes(warning.code));
  const share = probabilities[label];
  if (warned(MEANINGLESS)) {
    return {
      steps: 0,
      words: "Don't rely on this",
      headline: "It can't tell",
      verdict: "The input is unlike the English that it learnt from, so the figures may mean nothing.",
    };
  }
  const { steps, words, lead, odds } = LEVELS.find((level) => share >= level.least);
  const leader = `${label === OTHER ? capitalised(named(label)) : label} leads with ${percent(share)}.`;
  return {
    steps,
    words: warned(UNCHECKED) && lead ? `${words}, by its own account` : words,
    headline: lead ? `${lead} ${named(label)}` : shortlist(candidates),
    verdict: warned(UNCHECKED)
      ? `${leader} How often such an answer is right has not been checked.`
      : `${leader} Such an answer ${odds}.`,
  };
}

function shortlist(candidates) {
  const names = candidates.filter((label) => label !== OTHER);
  if (candidates.length > MOST_NAMED + 1)
    names.splice(MOST_NAMED, Infinity, `one of ${candidates.length - MOST_NAMED} others`);
  else if (candidates.includes(OTHER)) names.push(named(OTHER));
  return `Perhaps ${listed(names, "disjunction")}`;
}
