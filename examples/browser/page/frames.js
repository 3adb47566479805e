// Runs frames at the display's rate, and at a worker's when there are no animation frames, as in a hidden tab.

/** A window that is covered may lose its animation frames without counting as hidden. */
const OVERDUE_MILLISECONDS = 100;

/**
 * @param {() => void} update
 * @param {() => void} draw
 * @returns {() => void} Stops them.
 */
export function runFrames(update, draw) {
  let drawnAt = 0;
  let request = requestAnimationFrame(function frame() {
    request = requestAnimationFrame(frame);
    update();
    draw();
    drawnAt = performance.now();
  });

  // It is asked for one tick at a time, so that none pile up behind a slow frame and keep the page from drawing.
  const timer = new Worker(new URL("timer.js", import.meta.url));
  timer.onmessage = () => {
    if (performance.now() - drawnAt > OVERDUE_MILLISECONDS) update();
    timer.postMessage(null);
  };
  timer.postMessage(null);

  return () => {
    cancelAnimationFrame(request);
    timer.onmessage = null;
    timer.terminate();
  };
}
