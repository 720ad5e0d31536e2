// Preloaded into the program. On SIGUSR2 it says what the process has used, and until then it does nothing.
process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage();
  console.error(JSON.stringify({ msg: "used", cpuMs: (user + system) / 1000, rssBytes: process.memoryUsage.rss() }));
});
