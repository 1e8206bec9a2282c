// Numbers in the page's language.

const locale = document.documentElement.lang;

export const formatNumber = new Intl.NumberFormat(locale).format;
// Takes a proportion from 0 to 1.
export const formatPercent = new Intl.NumberFormat(locale, { style: "percent" }).format;
