/* The functions that only fail, with MPI_ERR_UNSUPPORTED_OPERATION. A part of mpi.h. */
/* clang-format off */
/* NOLINTBEGIN(misc-unused-parameters): the library makes its definitions from this list. */

FAB_MPI_FUNCTION(int, Abi_get_fortran_booleans, (int logical_size, void *logical_true,
    void *logical_false, int *is_set))
FAB_MPI_FUNCTION(int, Abi_get_fortran_info, (MPI_Info *info))
FAB_MPI_FUNCTION(int, Abi_set_fortran_booleans, (int logical_size, void *logical_true,
    void *logical_false))
FAB_MPI_FUNCTION(int, Abi_set_fortran_info, (MPI_Info info))
FAB_MPI_FUNCTION(int, Accumulate, (const void *origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win))
FAB_MPI_FUNCTION(int, Accumulate_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win))
FAB_MPI_FUNCTION(int, Close_port, (const char *port_name))
FAB_MPI_FUNCTION(int, Comm_accept, (const char *port_name, MPI_Info info, int root, MPI_Comm comm,
    MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_connect, (const char *port_name, MPI_Info info, int root, MPI_Comm comm,
    MPI_Comm *newcomm))
FAB_MPI_FUNCTION(int, Comm_disconnect, (MPI_Comm *comm))
FAB_MPI_FUNCTION(int, Comm_join, (int fd, MPI_Comm *intercomm))
FAB_MPI_FUNCTION(int, Comm_spawn, (const char *command, char *argv[], int maxprocs, MPI_Info info,
    int root, MPI_Comm comm, MPI_Comm *intercomm, int errcodes[]))
FAB_MPI_FUNCTION(int, Comm_spawn_multiple, (int count, char *commands[], char **argv[],
    const int maxprocs[], const MPI_Info info[], int root, MPI_Comm comm, MPI_Comm *intercomm,
    int errcodes[]))
FAB_MPI_FUNCTION(int, Compare_and_swap, (const void *origin_addr, const void *compare_addr,
    void *result_addr, MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win))
FAB_MPI_FUNCTION(int, Fetch_and_op, (const void *origin_addr, void *result_addr,
    MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win))
FAB_MPI_FUNCTION(int, File_call_errhandler, (MPI_File fh, int errorcode))
FAB_MPI_FUNCTION(int, File_close, (MPI_File *fh))
FAB_MPI_FUNCTION(int, File_create_errhandler, (MPI_File_errhandler_function *file_errhandler_fn,
    MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, File_delete, (const char *filename, MPI_Info info))
FAB_MPI_FUNCTION(int, File_get_amode, (MPI_File fh, int *amode))
FAB_MPI_FUNCTION(int, File_get_atomicity, (MPI_File fh, int *flag))
FAB_MPI_FUNCTION(int, File_get_byte_offset, (MPI_File fh, MPI_Offset offset, MPI_Offset *disp))
FAB_MPI_FUNCTION(int, File_get_errhandler, (MPI_File file, MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, File_get_group, (MPI_File fh, MPI_Group *group))
FAB_MPI_FUNCTION(int, File_get_info, (MPI_File fh, MPI_Info *info_used))
FAB_MPI_FUNCTION(int, File_get_position, (MPI_File fh, MPI_Offset *offset))
FAB_MPI_FUNCTION(int, File_get_position_shared, (MPI_File fh, MPI_Offset *offset))
FAB_MPI_FUNCTION(int, File_get_size, (MPI_File fh, MPI_Offset *size))
FAB_MPI_FUNCTION(int, File_get_type_extent, (MPI_File fh, MPI_Datatype datatype, MPI_Aint *extent))
FAB_MPI_FUNCTION(int, File_get_type_extent_c, (MPI_File fh, MPI_Datatype datatype,
    MPI_Count *extent))
FAB_MPI_FUNCTION(int, File_get_view, (MPI_File fh, MPI_Offset *disp, MPI_Datatype *etype,
    MPI_Datatype *filetype, char *datarep))
FAB_MPI_FUNCTION(int, File_iread, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_c, (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_all, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_all_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_at, (MPI_File fh, MPI_Offset offset, void *buf, int count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_at_c, (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_at_all, (MPI_File fh, MPI_Offset offset, void *buf, int count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_at_all_c, (MPI_File fh, MPI_Offset offset, void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_shared, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iread_shared_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite, (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
    MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_all, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_all_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_at, (MPI_File fh, MPI_Offset offset, const void *buf, int count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_at_c, (MPI_File fh, MPI_Offset offset, const void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_at_all, (MPI_File fh, MPI_Offset offset, const void *buf,
    int count, MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_at_all_c, (MPI_File fh, MPI_Offset offset, const void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_shared, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_iwrite_shared_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request *request))
FAB_MPI_FUNCTION(int, File_open, (MPI_Comm comm, const char *filename, int amode, MPI_Info info,
    MPI_File *fh))
FAB_MPI_FUNCTION(int, File_preallocate, (MPI_File fh, MPI_Offset size))
FAB_MPI_FUNCTION(int, File_read, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_c, (MPI_File fh, void *buf, MPI_Count count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_all, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_all_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_all_begin, (MPI_File fh, void *buf, int count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_all_begin_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_all_end, (MPI_File fh, void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_at, (MPI_File fh, MPI_Offset offset, void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_at_c, (MPI_File fh, MPI_Offset offset, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_at_all, (MPI_File fh, MPI_Offset offset, void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_at_all_c, (MPI_File fh, MPI_Offset offset, void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_at_all_begin, (MPI_File fh, MPI_Offset offset, void *buf, int count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_at_all_begin_c, (MPI_File fh, MPI_Offset offset, void *buf,
    MPI_Count count, MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_at_all_end, (MPI_File fh, void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_ordered, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_ordered_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_ordered_begin, (MPI_File fh, void *buf, int count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_ordered_begin_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_read_ordered_end, (MPI_File fh, void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_shared, (MPI_File fh, void *buf, int count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_read_shared_c, (MPI_File fh, void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_seek, (MPI_File fh, MPI_Offset offset, int whence))
FAB_MPI_FUNCTION(int, File_seek_shared, (MPI_File fh, MPI_Offset offset, int whence))
FAB_MPI_FUNCTION(int, File_set_atomicity, (MPI_File fh, int flag))
FAB_MPI_FUNCTION(int, File_set_errhandler, (MPI_File file, MPI_Errhandler errhandler))
FAB_MPI_FUNCTION(int, File_set_info, (MPI_File fh, MPI_Info info))
FAB_MPI_FUNCTION(int, File_set_size, (MPI_File fh, MPI_Offset size))
FAB_MPI_FUNCTION(int, File_set_view, (MPI_File fh, MPI_Offset disp, MPI_Datatype etype,
    MPI_Datatype filetype, const char *datarep, MPI_Info info))
FAB_MPI_FUNCTION(int, File_sync, (MPI_File fh))
FAB_MPI_FUNCTION(int, File_write, (MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
    MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_all, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_all_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_all_begin, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_all_begin_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_all_end, (MPI_File fh, const void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_at, (MPI_File fh, MPI_Offset offset, const void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_at_c, (MPI_File fh, MPI_Offset offset, const void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_at_all, (MPI_File fh, MPI_Offset offset, const void *buf,
    int count, MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_at_all_c, (MPI_File fh, MPI_Offset offset, const void *buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_at_all_begin, (MPI_File fh, MPI_Offset offset, const void *buf,
    int count, MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_at_all_begin_c, (MPI_File fh, MPI_Offset offset, const void *buf,
    MPI_Count count, MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_at_all_end, (MPI_File fh, const void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_ordered, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_ordered_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_ordered_begin, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_ordered_begin_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, File_write_ordered_end, (MPI_File fh, const void *buf, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_shared, (MPI_File fh, const void *buf, int count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, File_write_shared_c, (MPI_File fh, const void *buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status *status))
FAB_MPI_FUNCTION(int, Get, (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
    MPI_Win win))
FAB_MPI_FUNCTION(int, Get_c, (void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win))
FAB_MPI_FUNCTION(int, Get_accumulate, (const void *origin_addr, int origin_count,
    MPI_Datatype origin_datatype, void *result_addr, int result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
    MPI_Op op, MPI_Win win))
FAB_MPI_FUNCTION(int, Get_accumulate_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
    MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win))
FAB_MPI_FUNCTION(int, Get_hw_resource_info, (MPI_Info *hw_info))
FAB_MPI_FUNCTION(int, Group_from_session_pset, (MPI_Session session, const char *pset_name,
    MPI_Group *newgroup))
FAB_MPI_FUNCTION(int, Intercomm_create_from_groups, (MPI_Group local_group, int local_leader,
    MPI_Group remote_group, int remote_leader, const char *stringtag, MPI_Info info,
    MPI_Errhandler errhandler, MPI_Comm *newintercomm))
FAB_MPI_FUNCTION(int, Lookup_name, (const char *service_name, MPI_Info info, char *port_name))
FAB_MPI_FUNCTION(int, Open_port, (MPI_Info info, char *port_name))
FAB_MPI_FUNCTION(int, Pack_external, (const char *datarep, const void *inbuf, int incount,
    MPI_Datatype datatype, void *outbuf, MPI_Aint outsize, MPI_Aint *position))
FAB_MPI_FUNCTION(int, Pack_external_c, (const char *datarep, const void *inbuf, MPI_Count incount,
    MPI_Datatype datatype, void *outbuf, MPI_Count outsize, MPI_Count *position))
FAB_MPI_FUNCTION(int, Pack_external_size, (const char *datarep, int incount, MPI_Datatype datatype,
    MPI_Aint *size))
FAB_MPI_FUNCTION(int, Pack_external_size_c, (const char *datarep, MPI_Count incount,
    MPI_Datatype datatype, MPI_Count *size))
FAB_MPI_FUNCTION(int, Parrived, (MPI_Request request, int partition, int *flag))
FAB_MPI_FUNCTION(int, Pready, (int partition, MPI_Request request))
FAB_MPI_FUNCTION(int, Pready_list, (int length, const int partitions[], MPI_Request request))
FAB_MPI_FUNCTION(int, Pready_range, (int partition_low, int partition_high, MPI_Request request))
FAB_MPI_FUNCTION(int, Precv_init, (void *buf, int partitions, MPI_Count count,
    MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Precv_init_c, (void *buf, int partitions, MPI_Count count,
    MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Psend_init, (const void *buf, int partitions, MPI_Count count,
    MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Psend_init_c, (const void *buf, int partitions, MPI_Count count,
    MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request))
FAB_MPI_FUNCTION(int, Publish_name, (const char *service_name, MPI_Info info,
    const char *port_name))
FAB_MPI_FUNCTION(int, Put, (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
    MPI_Win win))
FAB_MPI_FUNCTION(int, Put_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win))
FAB_MPI_FUNCTION(int, Raccumulate, (const void *origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Raccumulate_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Register_datarep, (const char *datarep,
    MPI_Datarep_conversion_function *read_conversion_fn,
    MPI_Datarep_conversion_function *write_conversion_fn,
    MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state))
FAB_MPI_FUNCTION(int, Register_datarep_c, (const char *datarep,
    MPI_Datarep_conversion_function_c *read_conversion_fn,
    MPI_Datarep_conversion_function_c *write_conversion_fn,
    MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state))
FAB_MPI_FUNCTION(int, Rget, (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
    MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rget_c, (void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rget_accumulate, (const void *origin_addr, int origin_count,
    MPI_Datatype origin_datatype, void *result_addr, int result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
    MPI_Op op, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rget_accumulate_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
    MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rput, (const void *origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Rput_c, (const void *origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request))
FAB_MPI_FUNCTION(int, Session_attach_buffer, (MPI_Session session, void *buffer, int size))
FAB_MPI_FUNCTION(int, Session_attach_buffer_c, (MPI_Session session, void *buffer, MPI_Count size))
FAB_MPI_FUNCTION(int, Session_call_errhandler, (MPI_Session session, int errorcode))
FAB_MPI_FUNCTION(int, Session_create_errhandler, (
    MPI_Session_errhandler_function *session_errhandler_fn, MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Session_detach_buffer, (MPI_Session session, void *buffer_addr, int *size))
FAB_MPI_FUNCTION(int, Session_detach_buffer_c, (MPI_Session session, void *buffer_addr,
    MPI_Count *size))
FAB_MPI_FUNCTION(int, Session_finalize, (MPI_Session *session))
FAB_MPI_FUNCTION(int, Session_flush_buffer, (MPI_Session session))
FAB_MPI_FUNCTION(int, Session_get_errhandler, (MPI_Session session, MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Session_get_info, (MPI_Session session, MPI_Info *info_used))
FAB_MPI_FUNCTION(int, Session_get_nth_pset, (MPI_Session session, MPI_Info info, int n,
    int *pset_len, char *pset_name))
FAB_MPI_FUNCTION(int, Session_get_num_psets, (MPI_Session session, MPI_Info info, int *npset_names))
FAB_MPI_FUNCTION(int, Session_get_pset_info, (MPI_Session session, const char *pset_name,
    MPI_Info *info))
FAB_MPI_FUNCTION(int, Session_iflush_buffer, (MPI_Session session, MPI_Request *request))
FAB_MPI_FUNCTION(int, Session_init, (MPI_Info info, MPI_Errhandler errhandler,
    MPI_Session *session))
FAB_MPI_FUNCTION(int, Session_set_errhandler, (MPI_Session session, MPI_Errhandler errhandler))
FAB_MPI_FUNCTION(int, Type_create_f90_complex, (int p, int r, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_f90_integer, (int r, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Type_create_f90_real, (int p, int r, MPI_Datatype *newtype))
FAB_MPI_FUNCTION(int, Unpack_external, (const char datarep[], const void *inbuf, MPI_Aint insize,
    MPI_Aint *position, void *outbuf, int outcount, MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, Unpack_external_c, (const char datarep[], const void *inbuf, MPI_Count insize,
    MPI_Count *position, void *outbuf, MPI_Count outcount, MPI_Datatype datatype))
FAB_MPI_FUNCTION(int, Unpublish_name, (const char *service_name, MPI_Info info,
    const char *port_name))
FAB_MPI_FUNCTION(int, Win_allocate, (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
    void *baseptr, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_allocate_c, (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
    MPI_Comm comm, void *baseptr, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_allocate_shared, (MPI_Aint size, int disp_unit, MPI_Info info,
    MPI_Comm comm, void *baseptr, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_allocate_shared_c, (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
    MPI_Comm comm, void *baseptr, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_attach, (MPI_Win win, void *base, MPI_Aint size))
FAB_MPI_FUNCTION(int, Win_call_errhandler, (MPI_Win win, int errorcode))
FAB_MPI_FUNCTION(int, Win_complete, (MPI_Win win))
FAB_MPI_FUNCTION(int, Win_create, (void *base, MPI_Aint size, int disp_unit, MPI_Info info,
    MPI_Comm comm, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_create_c, (void *base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
    MPI_Comm comm, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_create_errhandler, (MPI_Win_errhandler_function *win_errhandler_fn,
    MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Win_create_keyval, (MPI_Win_copy_attr_function *win_copy_attr_fn,
    MPI_Win_delete_attr_function *win_delete_attr_fn, int *win_keyval, void *extra_state))
FAB_MPI_FUNCTION(int, Win_delete_attr, (MPI_Win win, int win_keyval))
FAB_MPI_FUNCTION(int, Win_detach, (MPI_Win win, const void *base))
FAB_MPI_FUNCTION(int, Win_fence, (int assert, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_flush, (int rank, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_flush_all, (MPI_Win win))
FAB_MPI_FUNCTION(int, Win_flush_local, (int rank, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_flush_local_all, (MPI_Win win))
FAB_MPI_FUNCTION(int, Win_free, (MPI_Win *win))
FAB_MPI_FUNCTION(int, Win_free_keyval, (int *win_keyval))
FAB_MPI_FUNCTION(int, Win_get_attr, (MPI_Win win, int win_keyval, void *attribute_val, int *flag))
FAB_MPI_FUNCTION(int, Win_get_errhandler, (MPI_Win win, MPI_Errhandler *errhandler))
FAB_MPI_FUNCTION(int, Win_get_group, (MPI_Win win, MPI_Group *group))
FAB_MPI_FUNCTION(int, Win_get_info, (MPI_Win win, MPI_Info *info_used))
FAB_MPI_FUNCTION(int, Win_get_name, (MPI_Win win, char *win_name, int *resultlen))
FAB_MPI_FUNCTION(int, Win_lock, (int lock_type, int rank, int assert, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_lock_all, (int assert, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_post, (MPI_Group group, int assert, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_set_attr, (MPI_Win win, int win_keyval, void *attribute_val))
FAB_MPI_FUNCTION(int, Win_set_errhandler, (MPI_Win win, MPI_Errhandler errhandler))
FAB_MPI_FUNCTION(int, Win_set_info, (MPI_Win win, MPI_Info info))
FAB_MPI_FUNCTION(int, Win_set_name, (MPI_Win win, const char *win_name))
FAB_MPI_FUNCTION(int, Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *disp_unit,
    void *baseptr))
FAB_MPI_FUNCTION(int, Win_shared_query_c, (MPI_Win win, int rank, MPI_Aint *size,
    MPI_Aint *disp_unit, void *baseptr))
FAB_MPI_FUNCTION(int, Win_start, (MPI_Group group, int assert, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_sync, (MPI_Win win))
FAB_MPI_FUNCTION(int, Win_test, (MPI_Win win, int *flag))
FAB_MPI_FUNCTION(int, Win_unlock, (int rank, MPI_Win win))
FAB_MPI_FUNCTION(int, Win_unlock_all, (MPI_Win win))
FAB_MPI_FUNCTION(int, Win_wait, (MPI_Win win))
FAB_MPI_FUNCTION(int, T_category_changed, (int *update_number))
FAB_MPI_FUNCTION(int, T_category_get_categories, (int cat_index, int len, int indices[]))
FAB_MPI_FUNCTION(int, T_category_get_cvars, (int cat_index, int len, int indices[]))
FAB_MPI_FUNCTION(int, T_category_get_events, (int cat_index, int len, int indices[]))
FAB_MPI_FUNCTION(int, T_category_get_index, (const char *name, int *cat_index))
FAB_MPI_FUNCTION(int, T_category_get_info, (int cat_index, char *name, int *name_len, char *desc,
    int *desc_len, int *num_cvars, int *num_pvars, int *num_categories))
FAB_MPI_FUNCTION(int, T_category_get_num_events, (int cat_index, int *num_events))
FAB_MPI_FUNCTION(int, T_category_get_pvars, (int cat_index, int len, int indices[]))
FAB_MPI_FUNCTION(int, T_cvar_get_index, (const char *name, int *cvar_index))
FAB_MPI_FUNCTION(int, T_cvar_get_info, (int cvar_index, char *name, int *name_len, int *verbosity,
    MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *scope))
FAB_MPI_FUNCTION(int, T_cvar_handle_alloc, (int cvar_index, void *obj_handle,
    MPI_T_cvar_handle *handle, int *count))
FAB_MPI_FUNCTION(int, T_cvar_handle_free, (MPI_T_cvar_handle *handle))
FAB_MPI_FUNCTION(int, T_cvar_read, (MPI_T_cvar_handle handle, void *buf))
FAB_MPI_FUNCTION(int, T_cvar_write, (MPI_T_cvar_handle handle, const void *buf))
FAB_MPI_FUNCTION(int, T_enum_get_info, (MPI_T_enum enumtype, int *num, char *name, int *name_len))
FAB_MPI_FUNCTION(int, T_enum_get_item, (MPI_T_enum enumtype, int index, int *value, char *name,
    int *name_len))
FAB_MPI_FUNCTION(int, T_event_callback_get_info, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info *info_used))
FAB_MPI_FUNCTION(int, T_event_callback_set_info, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info info))
FAB_MPI_FUNCTION(int, T_event_copy, (MPI_T_event_instance event_instance, void *buffer))
FAB_MPI_FUNCTION(int, T_event_get_index, (const char *name, int *event_index))
FAB_MPI_FUNCTION(int, T_event_get_info, (int event_index, char *name, int *name_len, int *verbosity,
    MPI_Datatype datatypes[], MPI_Aint displacements[], int *num_elements, MPI_T_enum *enumtype,
    MPI_Info *info, char *desc, int *desc_len, int *bind))
FAB_MPI_FUNCTION(int, T_event_get_source, (MPI_T_event_instance event_instance, int *source_index))
FAB_MPI_FUNCTION(int, T_event_get_timestamp, (MPI_T_event_instance event_instance,
    MPI_Count *event_timestamp))
FAB_MPI_FUNCTION(int, T_event_handle_alloc, (int event_index, void *obj_handle, MPI_Info info,
    MPI_T_event_registration *event_registration))
FAB_MPI_FUNCTION(int, T_event_handle_free, (MPI_T_event_registration event_registration,
    void *user_data, MPI_T_event_free_cb_function free_cb_function))
FAB_MPI_FUNCTION(int, T_event_handle_get_info, (MPI_T_event_registration event_registration,
    MPI_Info *info_used))
FAB_MPI_FUNCTION(int, T_event_handle_set_info, (MPI_T_event_registration event_registration,
    MPI_Info info))
FAB_MPI_FUNCTION(int, T_event_read, (MPI_T_event_instance event_instance, int element_index,
    void *buffer))
FAB_MPI_FUNCTION(int, T_event_register_callback, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info info, void *user_data,
    MPI_T_event_cb_function event_cb_function))
FAB_MPI_FUNCTION(int, T_event_set_dropped_handler, (MPI_T_event_registration event_registration,
    MPI_T_event_dropped_cb_function dropped_cb_function))
FAB_MPI_FUNCTION(int, T_pvar_get_index, (const char *name, int var_class, int *pvar_index))
FAB_MPI_FUNCTION(int, T_pvar_get_info, (int pvar_index, char *name, int *name_len, int *verbosity,
    int *var_class, MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
    int *bind, int *readonly, int *continuous, int *atomic))
FAB_MPI_FUNCTION(int, T_pvar_handle_alloc, (MPI_T_pvar_session session, int pvar_index,
    void *obj_handle, MPI_T_pvar_handle *handle, int *count))
FAB_MPI_FUNCTION(int, T_pvar_handle_free, (MPI_T_pvar_session session, MPI_T_pvar_handle *handle))
FAB_MPI_FUNCTION(int, T_pvar_read, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    void *buf))
FAB_MPI_FUNCTION(int, T_pvar_readreset, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    void *buf))
FAB_MPI_FUNCTION(int, T_pvar_reset, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
FAB_MPI_FUNCTION(int, T_pvar_session_create, (MPI_T_pvar_session *session))
FAB_MPI_FUNCTION(int, T_pvar_session_free, (MPI_T_pvar_session *session))
FAB_MPI_FUNCTION(int, T_pvar_start, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
FAB_MPI_FUNCTION(int, T_pvar_stop, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
FAB_MPI_FUNCTION(int, T_pvar_write, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    const void *buf))
FAB_MPI_FUNCTION(int, T_source_get_info, (int source_index, char *name, int *name_len, char *desc,
    int *desc_len, MPI_T_source_order *ordering, MPI_Count *ticks_per_second, MPI_Count *max_ticks,
    MPI_Info *info))
FAB_MPI_FUNCTION(int, T_source_get_timestamp, (int source_index, MPI_Count *timestamp))

/* NOLINTEND(misc-unused-parameters) */
