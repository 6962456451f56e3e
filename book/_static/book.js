// Once the maths is typeset, let the keyboard reach whatever scrolls sideways.
window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const mark = () => {
    for (const box of document.querySelectorAll(".bd-article :is(pre, .math, .text_html)")) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  };
  mark();
  window.addEventListener("resize", mark);
});

// A link to a notebook saves it, where a browser might otherwise show its JSON.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("a.btn-notebook")?.setAttribute("download", "");
});
