# The Iris half of the HGAKFCM paper's Table 2, with its five methods and 20 runs. It needs no network.
# configs/hgakfcm.yaml has the whole paper, with each parameter spelled out.
paper: hgakfcm
dataset: iris
seeds: 0..19
methods: [fcm, kfcm, gafcm, fcs, hgakfcm]
