use std::time::Duration;

use super::*;
use crate::base::datagrams::Datagrams;

fn bind(index: u8, may_batch: bool, may_fragment: bool) -> UdpSocket {
    let address = ([127, 0, 0, 1], 0).into();
    let options = Options { address, index, role: Role::Ephemeral, may_fragment, may_batch };
    UdpSocket::bind(options, Arc::default()).unwrap()
}

/// Sends runs of several shapes between two sockets, and checks that each datagram arrives alone.
fn exchange(is_batched: bool, local_ip: Option<IpAddr>, prepare: impl Fn(&UdpSocket)) -> UdpSocket {
    let mut poll = mio::Poll::new().unwrap();
    let [sender, receiver] = [0, 1].map(|index| {
        let mut socket = bind(index, is_batched, false);
        socket.set_watched(poll.registry(), true).unwrap();
        socket
    });
    prepare(&sender);
    let sizes = [1200, 1200, 1200, 700, 0, 1, 50, 50].into_iter().chain(100..170);
    let sent: Vec<_> = sizes.enumerate().map(|(index, size)| vec![index as u8; size]).collect();
    let mut batch = Datagrams::default();
    for datagram in &sent {
        batch.push(&Path { local_ip, ..Path::to(receiver.options.address) }, &[datagram]);
    }
    assert_eq!(sender.send(batch.runs()), 0);

    let (mut buffers, mut received) = (ReceiveBuffers::new(), Vec::new());
    let mut events = mio::Events::with_capacity(4);
    while received.len() < sent.len() {
        poll.poll(&mut events, Some(Duration::from_secs(10))).unwrap();
        assert!(!events.is_empty(), "only {} datagrams came", received.len());
        while receiver.receive(&mut buffers, |batch| {
            assert!(batch.iter().all(|datagram| datagram.path.remote == sender.options.address));
            received.extend(batch.iter().map(|datagram| datagram.bytes.to_vec()));
        }) == Reading::HasMore
        {}
    }
    assert_eq!(received, sent);
    sender
}

#[test]
fn batched_sockets_keep_datagrams_apart() {
    exchange(true, None, |_| {});
}

#[test]
fn plain_sockets_keep_datagrams_apart() {
    exchange(false, None, |_| {});
}

#[test]
fn a_send_whose_control_message_is_rejected_goes_out_plainly() {
    exchange(true, Some(std::net::Ipv4Addr::BROADCAST.into()), |_| {});
}

#[test]
fn when_offload_is_rejected_plain_sends_take_over() {
    let reject = |sender: &UdpSocket| sender.faults.fail(Call::Batch, ErrorKind::InvalidInput);
    let _sender = exchange(true, None, reject);
    #[cfg(target_os = "linux")]
    if _sender.batching.as_ref().is_some_and(|batching| batching.max_gso_segments() > 1) {
        assert!(_sender.unsegmented_batches.get() > 0, "offload would be tried for every batch");
    }
}

#[test]
fn reading_goes_on_past_the_resets_of_a_peer_that_has_gone() {
    let socket = bind(0, true, false);
    socket.faults.fail_times(Call::Receive, ErrorKind::ConnectionReset, 100);
    assert_eq!(socket.receive(&mut ReceiveBuffers::new(), |_| {}), Reading::Emptied);
}

#[test]
fn a_system_that_refuses_a_large_buffer_gives_a_smaller_one() {
    let mut granted = None;
    enlarge_buffer(|size| {
        granted = Some(size).filter(|&size| size < 1_900_000);
        granted.map(drop).ok_or(ErrorKind::OutOfMemory.into())
    });
    assert_eq!(granted, Some(1 << 20));
}

#[cfg(target_os = "linux")]
#[test]
#[allow(unsafe_code)]
fn routers_may_split_the_datagrams_of_a_wire_that_cannot_shrink_them() {
    use std::os::fd::AsRawFd;

    let socket = bind(0, true, true);
    let (mut mode, mut size) = (-1, size_of::<libc::c_int>() as libc::socklen_t);
    let (level, name) = (libc::IPPROTO_IP, libc::IP_MTU_DISCOVER);
    // SAFETY: the pointer and the size are those of `mode`.
    unsafe {
        libc::getsockopt(socket.socket.as_raw_fd(), level, name, (&raw mut mode).cast(), &mut size)
    };
    assert_eq!(mode, libc::IP_PMTUDISC_DONT);
}
