// On a phone, a figure's labels are too small to read until it is enlarged.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".cell_output img")) target.classList.toggle("enlarged");
});
