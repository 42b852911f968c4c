//! The `serve` command.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use argh::FromArgs;
use cookie::SameSite;
use holdbook::Operations;
use holdbook::ticketing::ConfigurePerformance;
use holdbook_store::{OpenOptions, Store, Worker};
use tokio::net::TcpListener;

use crate::accounts::{DEFAULT_MEMORY_KIB, Passwords};
use crate::bot_check::{Scorer, StatedRules};
use crate::client::Client;
use crate::provider::Provider;
use crate::refunds::pay_refunds;
use crate::secrets::{Secrets, random_text};
use crate::stadium::{self, BLOCKS, Block, FLOOR_CAPACITY, PERFORMANCE};
use crate::tables::Tables;
use crate::{pages, routes};

/// The line that says the service is ready, up to its address.
pub const LISTENING: &str = "Listening on http://";
const WEBHOOK_POLL: Duration = Duration::from_millis(250);

/// Serves the sale on 127.0.0.1.
#[derive(FromArgs)]
#[argh(subcommand, name = "serve")]
pub struct Serve {
    /// a sqlite:/// or postgresql:// URL (sqlite:///tickets.db)
    #[argh(option, default = "\"sqlite:///tickets.db\".into()")]
    database: String,
    /// the name of the book (tickets)
    #[argh(option, default = "\"tickets\".into()")]
    book: String,
    /// the port, or 0 for any free one (8080)
    #[argh(option, default = "8080")]
    port: u16,
    /// the folder of the keys, which are made if they are missing (secrets)
    #[argh(option, default = "\"secrets\".into()")]
    secrets: PathBuf,
    /// the folder of widget.js and widget.wasm, without which no pages are served
    #[argh(option)]
    widget: Option<PathBuf>,
    /// strict, lax, or none to run in another site's frame (lax)
    #[argh(option, default = "SameSite::Lax", from_str_fn(same_site))]
    same_site: SameSite,
    /// how many of the stadium's blocks are on sale (107)
    #[argh(option, default = "BLOCKS")]
    blocks: usize,
    /// how many standing places are on sale (2000)
    #[argh(option, default = "FLOOR_CAPACITY")]
    standing: u16,
    /// how many buyers are admitted each second (100)
    #[argh(option, default = "100")]
    admit_per_second: i64,
    /// how many buyers may be inside at once, or 0 for any number (0)
    #[argh(option, default = "0")]
    max_inside: i64,
    /// how long a hold lasts (300)
    #[argh(option, default = "300")]
    hold_seconds: i64,
    /// the time to pay (600)
    #[argh(option, default = "600")]
    payment_seconds: i64,
    /// how long every webhook of the simulated provider takes (0, but 5 for one in ten)
    #[argh(option)]
    webhook_seconds: Option<u16>,
    /// the memory that hashing a password costs; lower it only for tests (19456)
    #[argh(option, default = "DEFAULT_MEMORY_KIB")]
    password_memory_kib: u32,
    /// stops when standard input closes, so as never to outlive a parent
    #[argh(switch)]
    attached: bool,
}

fn same_site(text: &str) -> Result<SameSite, String> {
    match text {
        "strict" => Ok(SameSite::Strict),
        "lax" => Ok(SameSite::Lax),
        "none" => Ok(SameSite::None),
        _ => Err("must be strict, lax or none".into()),
    }
}

/// What all requests share. None of it is state of the sale, so any process can answer any request.
pub struct Service {
    pub book: Store,
    pub tables: Tables,
    pub secrets: Secrets,
    pub passwords: Passwords,
    pub scorer: Box<dyn Scorer>,
    pub same_site: SameSite,
    pub provider: Provider,
    pub webhook_delay: Option<Duration>,
    pub blocks: Vec<Block>,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        ensure!((1..=BLOCKS).contains(&self.blocks), "--blocks must be 1 to {BLOCKS}");
        if self.attached {
            std::thread::spawn(|| {
                std::io::stdin().lines().take_while(Result::is_ok).for_each(drop);
                // Every answer was committed before it was sent, so there is nothing to finish.
                std::process::exit(0);
            });
        }
        let pages = self.widget.as_deref().map(pages::router).transpose()?.unwrap_or_default();
        let passwords = Passwords::new(self.password_memory_kib)?;
        let secrets = Secrets::in_folder(&self.secrets)?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, self.port));
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let address = listener.local_addr()?;

        let book = open_book(&self.database, &self.book).await?;
        let tables = Tables::open(&self.database, &self.book).await?;
        let blocks = stadium::blocks(self.blocks, self.standing);
        match stadium::put_on_sale(&book, &blocks).await {
            Err(error) if error.code() == "already_exists" => bail!(
                "this book has another stadium on sale, and a venue never changes: \
                 give the --blocks and --standing that it began with, or a new --book"
            ),
            done => done.context("cannot put the stadium on sale")?,
        }
        // The book keeps its settings, so each is given: an option that is left out is reset.
        let settings = ConfigurePerformance::new(PERFORMANCE)
            .require_verdict(true)
            .admit_per_second(self.admit_per_second)
            .max_inside(self.max_inside)
            .hold_seconds(self.hold_seconds)
            .payment_seconds(self.payment_seconds);
        book.ticketing().configure_performance(random_text()?, settings).await?;

        let client = Client::new(vec![address]);
        let service = Arc::new(Service {
            provider: Provider::new(client, secrets.webhook.clone(), tables.clone()),
            webhook_delay: self.webhook_seconds.map(|seconds| Duration::from_secs(seconds.into())),
            scorer: Box::new(StatedRules),
            same_site: self.same_site,
            book,
            tables,
            secrets,
            passwords,
            blocks,
        });
        tokio::spawn(Worker::new(service.book.clone()).run_until(std::future::pending::<()>()));
        tokio::spawn(send_webhooks(service.clone()));
        tokio::spawn(pay_refunds(service.clone()));
        println!("{LISTENING}{address}");
        Ok(axum::serve(listener, routes::router(service).merge(pages)).await?)
    }
}

async fn send_webhooks(service: Arc<Service>) {
    loop {
        if let Err(error) = service.provider.report_due().await {
            eprintln!("provider: {error:#}");
        }
        tokio::time::sleep(WEBHOOK_POLL).await;
    }
}

pub async fn open_book(database: &str, name: &str) -> Result<Store> {
    // Long enough to start while another process is still adding the stadium.
    let options = OpenOptions::new(name).lock_timeout(Duration::from_secs(60));
    options.open(database).await.context("cannot open the book")
}
