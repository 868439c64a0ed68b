//! The workload on sockets.

use std::{net::SocketAddr, time::Duration};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

async fn echo_all(mut client: TcpStream) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    let mut buffer = vec![0u8; 1 << 16];
    loop {
        let size = timeout(Duration::from_secs(60), client.read(&mut buffer)).await??;
        if size == 0 {
            return Ok(());
        }
        client.write_all(&buffer[..size]).await?;
    }
}

async fn be_client(address: SocketAddr, index: usize, size: usize, each: usize) -> usize {
    let mut server = TcpStream::connect(address).await.unwrap();
    server.set_nodelay(true).unwrap();
    let mut message = vec![0u8; size];
    let mut good = 0;
    for mark in (index..index + each).map(|i| i as u8) {
        message[size - 1] = mark;
        server.write_all(&message).await.unwrap();
        message[size - 1] = mark.wrapping_add(1);
        server.read_exact(&mut message).await.unwrap();
        good += usize::from(message[size - 1] == mark);
    }
    good
}

pub async fn count_true_echoes(clients: usize, size: usize, each: usize) -> usize {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(echo_all(client));
        }
    });
    let parts: Vec<_> = (0..clients).map(|index| be_client(address, index, size, each)).collect();
    super::sum_of_tasks(parts.into_iter()).await
}
