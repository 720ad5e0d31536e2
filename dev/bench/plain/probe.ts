// Preloaded into the program. On SIGUSR2 it says the longest that the event loop was held since it was last asked.
let last = performance.now();
let heldMs = 0;

function tick(): void {
  const now = performance.now();
  heldMs = Math.max(heldMs, now - last);
  last = now;
}

setInterval(tick, 1).unref();
process.on("SIGUSR2", () => {
  tick();
  console.error(`held ${heldMs}`);
  heldMs = 0;
});
