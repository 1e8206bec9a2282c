// Applies the chosen theme. It is a classic script that runs before the first paint, so the other theme never flashes.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-switch-theme]")) return;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const currentTheme = root.dataset.theme ?? systemTheme;
  root.dataset.theme = currentTheme === "dark" ? "light" : "dark";
  localStorage.theme = root.dataset.theme;
});
