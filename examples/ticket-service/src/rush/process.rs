//! A `serve` process that ends with the rush.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::service::LISTENING;

pub struct Process {
    pub address: SocketAddr,
    child: Running,
}

struct Running(Child);

impl Process {
    pub async fn start(options: &[(&str, String)]) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["serve", "--port", "0", "--attached"]);
        command.args(options.iter().flat_map(|(name, value)| [*name, value.as_str()]));
        let mut child = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let output = BufReader::new(child.0.stdout.take().context("a service has no output")?);
        let line = tokio::task::spawn_blocking(|| output.lines().next()).await?;
        let line = line.context("a service did not start")??;
        Ok(Self { address: line.trim_start_matches(LISTENING).parse()?, child })
    }

    /// Stops it wherever it is, which may be in the middle of a commit.
    pub fn freeze(&self) -> Result<()> {
        let signal = format!("kill -STOP {}", self.child.0.id());
        ensure!(Command::new("sh").args(["-c", &signal]).status()?.success(), "{signal} failed");
        Ok(())
    }

    /// With SIGKILL, so that it finishes nothing.
    pub fn kill(mut self) -> Result<()> {
        ensure!(self.child.0.try_wait()?.is_none(), "a service had stopped by itself");
        Ok(self.child.0.kill()?)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
