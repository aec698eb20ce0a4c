// Numbers and lists as people read them.

export const OTHER = "Other";
export const INPUTS = { text: "the writing", transcript: "the transcript", audio: "the recording" };

// Never 0% or 100% by rounding.
export const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`);
export const listed = (items, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(items);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const named = (label) => (label === OTHER ? "another language" : label);
